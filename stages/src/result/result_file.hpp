#pragma once

#include <octad/result.hpp>

#include "records/chain.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// The part of a result that is on disk.
class ResultFile {
 public:
  virtual ~ResultFile() = default;

  /// Writes pairs, and returns the page at which they can be read. Many units may call it at once.
  virtual ResultPage append(const Chain& pairs, const RecordType& type, Unit& unit) = 0;
  /// Says that no more pairs will come. Only then may the file outlive its job.
  virtual void seal() = 0;
  /// See the function `turn_to`.
  virtual void turn_to(const ResultPage& page) = 0;
};

}  // namespace octad::detail
