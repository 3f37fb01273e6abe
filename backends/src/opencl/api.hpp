// OpenCL 1.2, loaded on first use. So a program starts no more slowly for linking this back end, and it also starts
// where OpenCL is not installed.
#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <memory>
#include <mutex>
#include <string>
#include <type_traits>
#include <vector>

namespace octad::detail {

// clang-format off
#define OCTAD_OPENCL_FUNCTIONS(X)                                                                                     \
  X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) X(clCreateKernel)                    \
  X(clCreateProgramWithBinary) X(clCreateProgramWithSource) X(clEnqueueBarrierWithWaitList) X(clEnqueueFillBuffer)    \
  X(clEnqueueMapBuffer) X(clEnqueueMarkerWithWaitList) X(clEnqueueNDRangeKernel) X(clEnqueueReadBuffer)               \
  X(clEnqueueUnmapMemObject) X(clEnqueueWriteBuffer) X(clFinish) X(clFlush) X(clGetDeviceIDs) X(clGetDeviceInfo)      \
  X(clGetEventInfo) X(clGetKernelWorkGroupInfo) X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetProgramBuildInfo)     \
  X(clGetProgramInfo) X(clReleaseCommandQueue) X(clReleaseContext) X(clReleaseEvent) X(clReleaseKernel)               \
  X(clReleaseMemObject) X(clReleaseProgram) X(clSetKernelArg)
// clang-format on

/// Returns a lock that serialises OpenCL's calls under Oclgrind, and an empty lock elsewhere. Oclgrind runs kernels in
/// the calling thread, and fails if two threads call it at once.
std::unique_lock<std::mutex> take_opencl_turn();

template <class Function>
struct OpenClCall;
template <class Result, class... Parameters>
struct OpenClCall<Result(Parameters...)> {
  Result operator()(Parameters... arguments) const {
    const auto turn = take_opencl_turn();
    return function(arguments...);
  }

  Result (*function)(Parameters...);
};

struct OpenClApi {
#define OCTAD_DECLARE(name) OpenClCall<decltype(::name)> name;  // NOLINT(bugprone-macro-parentheses)
  OCTAD_OPENCL_FUNCTIONS(OCTAD_DECLARE)
#undef OCTAD_DECLARE
};

/// Loads OpenCL's library on the first call. Throws if it is missing. Tests replace functions, to play other drivers.
OpenClApi& opencl();

void check_opencl(cl_int result, const char* action);

struct OpenClRelease {
  void operator()(cl_command_queue queue) const { opencl().clReleaseCommandQueue(queue); }
  void operator()(cl_context context) const { opencl().clReleaseContext(context); }
  void operator()(cl_event event) const { opencl().clReleaseEvent(event); }
  void operator()(cl_kernel kernel) const { opencl().clReleaseKernel(kernel); }
  void operator()(cl_mem buffer) const { opencl().clReleaseMemObject(buffer); }
  void operator()(cl_program program) const { opencl().clReleaseProgram(program); }
};

template <class Handle>
using OpenClOwned = std::unique_ptr<std::remove_pointer_t<Handle>, OpenClRelease>;

/// Calls one of the functions that make an object and report an error in their last argument.
auto create_opencl(const char* action, auto function, auto... arguments) {
  cl_int result = CL_SUCCESS;
  OpenClOwned<decltype(function(arguments..., &result))> made(function(arguments..., &result));
  check_opencl(result, action);
  return made;
}

/// Calls `clGetPlatformIDs` or `clGetDeviceIDs`. A failure gives an empty list, so that one broken driver does not hide
/// the others.
template <class Id>
std::vector<Id> list_opencl(auto function, auto... subject) {
  cl_uint count = 0;
  if (function(subject..., 0, nullptr, &count) != CL_SUCCESS) return {};
  std::vector<Id> all(count);
  if (count == 0 || function(subject..., count, all.data(), nullptr) != CL_SUCCESS) return {};
  return all;
}

/// Calls one of the `clGet...Info` functions.
template <class T>
T query_opencl(auto function, auto... subject) {
  T answer{};
  if constexpr (requires { answer.resize(0); }) {
    std::size_t bytes = 0;
    check_opencl(function(subject..., 0, nullptr, &bytes), "answer a query");
    answer.resize(bytes / sizeof answer[0]);
    check_opencl(function(subject..., bytes, answer.data(), nullptr), "answer a query");
    if constexpr (std::is_same_v<T, std::string>) answer.erase(answer.find_last_not_of(std::string("\0 \n", 3)) + 1);
  } else {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): an answer may be a handle.
    check_opencl(function(subject..., sizeof answer, &answer, nullptr), "answer a query");
  }
  return answer;
}

/// The stages treat a buffer's handle as its address on the device. This turns it back into a handle.
inline cl_mem buffer_at(const void* address) { return static_cast<cl_mem>(const_cast<void*>(address)); }

}  // namespace octad::detail
