// The options of a portable job's OpenCL kernels, for `with_opencl` and `opencl_source` in <octad/opencl.hpp>.
//
//     const octad::OpenClOptions options{.local_memory = false, .unroll = 4};
//     const auto tuned = octad::with_opencl(portable_job, options);
#pragma once

#include <filesystem>
#include <optional>

namespace octad {

/// The cost model chooses a value for each of the first three options that is left at its default.
struct OpenClOptions {
  std::optional<bool> local_memory{};  ///< Whether each work-group combines pairs in a table of its own first.
  unsigned unroll = 0;                 ///< The number of items that a thread loads and maps in one step, up to 16.
  /// How many of the device's compute units map at a time.
  unsigned compute_units = 0;
  /// A file compiled from `opencl_source`, which is loaded instead of building the kernels.
  std::filesystem::path binary{};
  /// Lets a job that uses `float` run on a device that turns subnormal floats into zero, and so may answer differently.
  bool may_flush_subnormals = false;
};

}  // namespace octad
