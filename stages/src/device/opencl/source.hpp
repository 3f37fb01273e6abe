#pragma once

#include <cstdint>
#include <octad/detail/device/portable_job.hpp>
#include <string>
#include <vector>

#include "device/opencl/cost_model.hpp"
#include "device/opencl/job_text.hpp"

namespace octad::detail {

/// The settings, besides the job itself, that the kernels are compiled for.
struct KernelTarget {
  Configuration configuration{};
  unsigned map_group_threads = block_threads;
  unsigned group_threads = block_threads;  ///< The work-group size of every kernel but map.
  std::size_t table_bytes = 0;             ///< The size of a work-group's table in local memory.
  bool sorts = false;  ///< Whether to compile the steps of sort grouping instead of the other kernels.
};

/// A job's kernels in OpenCL C, and the layout of its data for them.
class KernelSource {
 public:
  KernelSource(const PortableJob& job, bool has_long_atomics);

  [[nodiscard]] std::string text(const KernelTarget& target) const;
  /// The map kernel's name. It includes a checksum of the job and of the kernels' version, so that a precompiled binary
  /// is never run for another job, or by a host that it does not suit.
  [[nodiscard]] const std::string& map_kernel() const { return map_kernel_; }

  [[nodiscard]] bool uses_doubles() const { return job_text_.uses_doubles; }
  [[nodiscard]] bool uses_floats() const { return job_text_.uses_floats; }
  /// Whether a value is too large for one atomic operation.
  [[nodiscard]] bool locks_values() const { return locks_values_; }
  [[nodiscard]] bool single_digit() const { return single_digit_; }
  [[nodiscard]] std::size_t node_bytes() const;
  [[nodiscard]] std::size_t slot_bytes() const;
  /// The job's parameters as the device holds them. Each array is one word, which the kernels fill in with its address.
  [[nodiscard]] std::span<const std::byte> parameters() const { return parameters_; }
  /// The load as far as the job's types tell. The rest is assumed: a light map, and keys that a local table would hold.
  [[nodiscard]] KernelLoad assumed_load() const;

 private:
  [[nodiscard]] std::size_t total_bytes() const;
  [[nodiscard]] std::string definitions() const;
  [[nodiscard]] std::string job_around(std::string_view kernels) const;

  const PortableJob& job_;
  JobText job_text_;
  std::size_t word_bytes_;  // The width of the atomic that updates a value.
  bool locks_values_;
  bool single_digit_;
  std::vector<std::byte> parameters_;
  std::string map_kernel_;
};

}  // namespace octad::detail
