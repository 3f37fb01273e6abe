#pragma once

#include <cstddef>

#include "job/job_context.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// Where map's blocks go. Most of its calls are those of `PartitionStage`.
class BlockSink {
 public:
  virtual void accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) = 0;
  /// Takes records while they are in cache. Those that it wants as part of a block, it adds to `block`.
  virtual void accept_batch(Records records, std::size_t bytes_to_follow, ChainWriter& block, Unit& unit) = 0;
  virtual void accept_run(Chain records, Unit& unit) = 0;
  /// Also in a job that does not shuffle.
  virtual void close(UnitId after, Unit& unit) = 0;
  [[nodiscard]] virtual bool backed_up() const = 0;
  [[nodiscard]] virtual std::size_t distinct_keys() const = 0;

 protected:
  ~BlockSink() = default;
};

}  // namespace octad::detail
