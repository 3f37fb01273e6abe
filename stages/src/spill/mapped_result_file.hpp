#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <octad/result.hpp>
#include <span>
#include <vector>

#include "records/chain.hpp"
#include "result/result_file.hpp"
#include "spill/temp_file.hpp"

namespace octad::detail {

/// A result's file, which is mapped before it is written. So its pairs can point at their strings where those will be
/// read, and views stay valid when their pages are evicted.
class MappedResultFile final : public ResultFile {
 public:
  explicit MappedResultFile(const TempFolder& folder) : file_(folder) {}
  MappedResultFile(const MappedResultFile&) = delete;
  MappedResultFile& operator=(const MappedResultFile&) = delete;
  ~MappedResultFile() override;

  ResultPage append(const Chain& pairs, const RecordType& type, Unit& unit) override;
  void seal() override { file_.close(); }  // The mappings keep the file.
  void turn_to(const ResultPage& page) override;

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
  Bytes unclaimed_;  // The rest of the last window.
  std::uint64_t size_ = 0;
  std::deque<Bytes> recent_regions_;
  std::size_t passed_bytes_ = 0;
};

}  // namespace octad::detail
