#pragma once

#include <cstddef>
#include <string>

#include "opencl/api.hpp"

namespace octad::detail {

/// The properties of a device that the back end relies on, as the device reports them.
struct OpenClLimits {
  explicit OpenClLimits(cl_device_id device);

  std::string name;
  std::string identity;      ///< The platform, the device, the driver and their versions.
  std::string why_unusable;  ///< This is empty for a device that can be used.
  bool is_cpu;
  bool is_gpu;
  bool has_compiler;
  bool has_doubles;
  bool has_long_atomics;
  bool has_subnormal_floats;  ///< Doubles always have them.
  bool rounds_float_division;
  unsigned compute_units;
  unsigned megahertz;
  unsigned group_threads;
  std::size_t cache_line_bytes;
  std::size_t global_bytes;
  std::size_t buffer_bytes;
  std::size_t local_bytes;
};

}  // namespace octad::detail
