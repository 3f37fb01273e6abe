#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>

#include "job/job_counters.hpp"
#include "os/control_thread.hpp"
#include "os/descriptor.hpp"

namespace octad::detail {

/// Where a job's temporary files are made.
struct TempFolder {
  const std::filesystem::path& path;
  ControlThread& control;  ///< It frees large files in the background.
  JobCounters& counters;   ///< All that is written counts as spilled.
};

/// A file without a name, which is gone with the process however that ends. Any thread may read or write any part.
///
/// The system's file cache is the other half of its double buffer: a write returns while the disk is still at work,
/// and `read_ahead` starts a read that a later call finds done.
class TempFile {
 public:
  /// The file must be closed or destroyed before its job ends.
  explicit TempFile(const TempFolder& folder);
  TempFile(const TempFile&) = delete;
  TempFile& operator=(const TempFile&) = delete;
  ~TempFile();

  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
  void read(std::uint64_t offset, std::span<std::byte> bytes) const;
  void read_ahead(std::uint64_t offset, std::size_t bytes) const;

  [[nodiscard]] int descriptor() const { return descriptor_.get(); }
  /// What an error message calls it.
  [[nodiscard]] const std::string& name() const { return name_; }
  void close() { descriptor_ = {}; }

 private:
  TempFolder folder_;
  std::string name_;
  Descriptor descriptor_;
  std::uint64_t size_limit_;
};

}  // namespace octad::detail
