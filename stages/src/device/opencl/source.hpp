#pragma once

#include <cstdint>
#include <octad/detail/device/portable_job.hpp>
#include <string>
#include <vector>

#include "device/opencl/cost_model.hpp"
#include "device/opencl/job_text.hpp"

namespace octad::detail {

/// What the kernels are compiled for, beside their job.
struct KernelTarget {
  Configuration configuration{};
  unsigned map_group_threads = block_threads;
  unsigned group_threads = block_threads;  ///< Of the other kernels.
  std::size_t table_bytes = 0;             ///< Of local memory.
  bool sorts = false;                      ///< The steps of sort grouping, instead of the other kernels.
};

/// A job's kernels in OpenCL C, and how its data must lie for them.
class KernelSource {
 public:
  KernelSource(const PortableJob& job, bool has_long_atomics);

  [[nodiscard]] std::string text(const KernelTarget& target) const;
  /// It holds a checksum of all but the target, so that a binary is never run with another job's data.
  [[nodiscard]] const std::string& map_kernel() const { return map_kernel_; }

  [[nodiscard]] bool uses_doubles() const { return job_text_.uses_doubles; }
  [[nodiscard]] bool single_digit() const { return single_digit_; }
  [[nodiscard]] std::size_t node_bytes() const;
  [[nodiscard]] std::size_t slot_bytes() const;
  /// The job's parameters, where each array is a word that the kernels fill in.
  [[nodiscard]] std::span<const std::byte> parameters() const { return parameters_; }
  /// All that the job's types say of it. The rest is a guess: a light map, and keys that a local table would hold.
  [[nodiscard]] KernelLoad assumed_load() const;

 private:
  [[nodiscard]] std::size_t total_bytes() const;
  [[nodiscard]] std::string definitions() const;

  const PortableJob& job_;
  JobText job_text_;
  std::size_t word_bytes_;  // Of the atomic that updates a value.
  bool locks_values_;
  bool single_digit_;
  std::vector<std::byte> parameters_;
  std::string common_;
  std::string map_kernel_;
};

}  // namespace octad::detail
