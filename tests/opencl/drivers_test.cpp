// Plays drivers that differ from the one at hand in ways that the specification allows.
#include <dlfcn.h>
#include <doctest/doctest.h>

#include <atomic>
#include <octad/opencl.hpp>

#include "opencl/api.hpp"
#include "opencl/checks.hpp"
#include "opencl/jobs.hpp"
#include "support/model.hpp"

namespace octad::test::portable {
namespace {

using detail::opencl;

const detail::OpenClApi& real() {
  static const detail::OpenClApi api = opencl();
  return api;
}

/// While one exists, a test may replace the functions of `opencl()`.
struct OtherDriver {
  OtherDriver() { real(); }
  OtherDriver(const OtherDriver&) = delete;
  OtherDriver& operator=(const OtherDriver&) = delete;
  ~OtherDriver() { opencl() = real(); }
};

std::string name_of(cl_kernel kernel) {
  using Query = decltype(clGetKernelInfo);
  static auto* const query = reinterpret_cast<Query*>(dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), "clGetKernelInfo"));
  return detail::query_opencl<std::string>(query, kernel, cl_kernel_info{CL_KERNEL_FUNCTION_NAME});
}

std::size_t most_threads(cl_kernel kernel) {
  const std::string name = name_of(kernel);
  return name == "pack" ? 64 : name == "merge_runs_kernel" || name == "scatter_digits" ? 16 : 256;
}

TEST_CASE("every kernel gets a work-group that it has the registers for") {
  const OtherDriver driver;
  opencl().clGetKernelWorkGroupInfo.function = [](cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info what,
                                                  std::size_t bytes, void* answer, std::size_t* needed) {
    if (what != CL_KERNEL_WORK_GROUP_SIZE)
      return real().clGetKernelWorkGroupInfo.function(kernel, device, what, bytes, answer, needed);
    *static_cast<std::size_t*>(answer) = most_threads(kernel);
    return CL_SUCCESS;
  };
  opencl().clEnqueueNDRangeKernel.function = [](auto queue, auto kernel, auto dimensions, auto offset, auto all,
                                                auto threads, auto... events) -> cl_int {
    if (*threads > most_threads(kernel)) return CL_INVALID_WORK_GROUP_SIZE;
    return real().clEnqueueNDRangeKernel.function(queue, kernel, dimensions, offset, all, threads, events...);
  };
  Runtime runtime;
  Setup setup{runtime, {.grouping = Grouping::sort, .sorted = true, .backend = Backend::opencl}, std::mt19937_64(1)};
  for (int round = 0; round < 3; ++round) check_fields(setup, 1500);
}

TEST_CASE("a command's failure is an error, though the commands after it succeed") {
  static std::atomic<cl_command_type> failing;
  const OtherDriver driver;
  opencl().clGetEventInfo.function = [](cl_event event, cl_event_info what, std::size_t bytes, void* answer,
                                        std::size_t* needed) {
    if (detail::query_opencl<cl_command_type>(real().clGetEventInfo.function, event,
                                              cl_event_info{CL_EVENT_COMMAND_TYPE}) != failing)
      return real().clGetEventInfo.function(event, what, bytes, answer, needed);
    *static_cast<cl_int*>(answer) = CL_OUT_OF_RESOURCES;
    return CL_SUCCESS;
  };
  Runtime runtime;
  for (const int command :
       {CL_COMMAND_NDRANGE_KERNEL, CL_COMMAND_WRITE_BUFFER, CL_COMMAND_READ_BUFFER, CL_COMMAND_FILL_BUFFER}) {
    failing = static_cast<cl_command_type>(command);
    CHECK_THROWS_WITH_AS(run(runtime, with_opencl(Sums{}), indices(99), {.backend = Backend::opencl}),
                         doctest::Contains("out of resources"), Error);
  }
}

TEST_CASE("a job with floats keeps off a device without subnormals, unless it allows that") {
  const OtherDriver driver;
  opencl().clGetDeviceInfo.function = [](cl_device_id device, cl_device_info what, std::size_t bytes, void* answer,
                                         std::size_t* needed) {
    const cl_int result = real().clGetDeviceInfo.function(device, what, bytes, answer, needed);
    if (what == CL_DEVICE_SINGLE_FP_CONFIG)
      *static_cast<cl_device_fp_config*>(answer) &= ~cl_device_fp_config{CL_FP_DENORM};
    return result;
  };
  Runtime runtime;
  const auto backend_of = [&](const auto& job, Backend backend) {
    return run(runtime, job, indices(99), {.backend = backend}).stats().backend;
  };
  CHECK_THROWS_WITH_AS(backend_of(with_opencl(Quotients{}), Backend::opencl), doctest::Contains("subnormal"), Error);
  CHECK(backend_of(with_opencl(Quotients{}), Backend::all) == Backend::cpu);
  CHECK(backend_of(with_opencl(Quotients{}, {.may_flush_subnormals = true}), Backend::opencl) == Backend::opencl);
  CHECK(backend_of(with_opencl(Sums{}), Backend::opencl) == Backend::opencl);
}

TEST_CASE("no kernel folds large values between work-groups, where a lock would not be valid") {
  const OtherDriver driver;
  opencl().clEnqueueNDRangeKernel.function = [](auto queue, auto kernel, auto... rest) -> cl_int {
    if (name_of(kernel) == "fold_in_table") return CL_INVALID_KERNEL;
    return real().clEnqueueNDRangeKernel.function(queue, kernel, rest...);
  };
  Runtime runtime;
  Setup setup{runtime, {.grouping = Grouping::hash, .backend = Backend::opencl}, std::mt19937_64(1)};
  for (int round = 0; round < 3; ++round) check_spans(setup, 2000);
}

}  // namespace
}  // namespace octad::test::portable
