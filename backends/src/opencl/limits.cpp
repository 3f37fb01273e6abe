#include "opencl/limits.hpp"

#include <algorithm>
#include <cstdint>
#include <vector>

namespace octad::detail {

OpenClLimits::OpenClLimits(cl_device_id device) {
  const auto ask = [device]<class T>(cl_device_info what, const T& /*like*/) {
    return query_opencl<T>(opencl().clGetDeviceInfo, device, what);
  };
  const std::string text;
  const std::string extensions = ' ' + ask(CL_DEVICE_EXTENSIONS, text) + ' ';
  const auto has = [&](const std::string& extension) {
    return extensions.find(' ' + extension + ' ') != std::string::npos;
  };

  name = ask(CL_DEVICE_NAME, text);
  const std::string version = ask(CL_DEVICE_VERSION, text);
  identity = query_opencl<std::string>(opencl().clGetPlatformInfo, ask(CL_DEVICE_PLATFORM, cl_platform_id{}),
                                       cl_platform_info{CL_PLATFORM_VERSION}) +
             '\n' + name + '\n' + version + '\n' + ask(CL_DRIVER_VERSION, text);
  const cl_device_type type = ask(CL_DEVICE_TYPE, cl_device_type{});
  is_cpu = (type & CL_DEVICE_TYPE_CPU) != 0;
  is_gpu = (type & CL_DEVICE_TYPE_GPU) != 0;
  has_compiler = ask(CL_DEVICE_COMPILER_AVAILABLE, cl_bool{}) != 0;
  has_doubles = has("cl_khr_fp64");
  has_long_atomics = has("cl_khr_int64_base_atomics");
  const cl_device_fp_config floats = ask(CL_DEVICE_SINGLE_FP_CONFIG, cl_device_fp_config{});
  has_subnormal_floats = (floats & CL_FP_DENORM) != 0;
  rounds_float_division = (floats & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0;
  compute_units = std::max(ask(CL_DEVICE_MAX_COMPUTE_UNITS, cl_uint{}), 1U);
  megahertz = ask(CL_DEVICE_MAX_CLOCK_FREQUENCY, cl_uint{});
  group_threads = static_cast<unsigned>(
      std::min({ask(CL_DEVICE_MAX_WORK_GROUP_SIZE, std::size_t{}),
                ask(CL_DEVICE_MAX_WORK_ITEM_SIZES, std::vector<std::size_t>{}).at(0), std::size_t{UINT32_MAX}}));
  cache_line_bytes = ask(CL_DEVICE_GLOBAL_MEM_CACHELINE_SIZE, cl_uint{});
  global_bytes = ask(CL_DEVICE_GLOBAL_MEM_SIZE, cl_ulong{});
  // The kernels count a buffer's bytes with 32-bit atomics.
  buffer_bytes = std::min<std::size_t>(ask(CL_DEVICE_MAX_MEM_ALLOC_SIZE, cl_ulong{}), UINT32_MAX);
  local_bytes = ask(CL_DEVICE_LOCAL_MEM_SIZE, cl_ulong{});

  if (version < "OpenCL 1.2") why_unusable = "is older than OpenCL 1.2";
  // Records are copied between the host and the device as they are.
  if (ask(CL_DEVICE_ADDRESS_BITS, cl_uint{}) != 64) why_unusable = "has no 64-bit addresses";
  if (ask(CL_DEVICE_ENDIAN_LITTLE, cl_bool{}) == 0) why_unusable = "is not little-endian";
  if (ask(CL_DEVICE_PROFILE, text) != "FULL_PROFILE" && !has("cles_khr_int64")) why_unusable = "has no 64-bit integers";
  if (ask(CL_DEVICE_AVAILABLE, cl_bool{}) == 0) why_unusable = "is not available";
}

}  // namespace octad::detail
