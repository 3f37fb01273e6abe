#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <octad/result.hpp>
#include <span>
#include <vector>

#include "records/chain.hpp"
#include "scheduler/job.hpp"
#include "spill/temp_file.hpp"

namespace octad::detail {

/// The part of a result that is on disk. The file is mapped before it is written, so its pairs point at their strings
/// where those will be read, and views stay valid when their pages are let go.
class ResultFile {
 public:
  explicit ResultFile(const JobContext& context) : file_(context) {}
  ResultFile(const ResultFile&) = delete;
  ResultFile& operator=(const ResultFile&) = delete;
  ~ResultFile();

  /// From many units at once.
  ResultPage append(const Chain& pairs, const RecordType& type, Unit& unit);
  /// No more will come. The mappings keep the file.
  void seal() { file_.close(); }

  void turn_to(const ResultPage& page);

 private:
  using Bytes = std::span<std::byte>;

  struct Extent {
    std::uint64_t offset = 0;
    std::byte* data = nullptr;
  };

  Extent claim(std::size_t bytes);
  void map_window(std::size_t least_bytes);
  void note_regions(const ResultPage& page);

  TempFile file_;
  std::mutex mutex_;
  std::vector<Bytes> windows_;
  Bytes unclaimed_;  // Of the last.
  std::uint64_t size_ = 0;
  std::deque<Bytes> recent_regions_;
  std::size_t passed_bytes_ = 0;
};

}  // namespace octad::detail
