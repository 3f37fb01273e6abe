#include "opencl/program.hpp"

#include <algorithm>
#include <array>
#include <octad/error.hpp>

#include "opencl/commands.hpp"
#include "os/process.hpp"

namespace octad::detail {

OpenClProgram::OpenClProgram(OpenClOwned<cl_program> program, cl_device_id device, const std::string& options,
                             const char* failure)
    : program_(std::move(program)), device_(device) {
  const cl_int result = opencl().clBuildProgram(program_.get(), 1, &device, options.c_str(), nullptr, nullptr);
  if (result == CL_BUILD_PROGRAM_FAILURE) {
    throw Error(std::string("OpenCL cannot ") + failure + ":\n" +
                query_opencl<std::string>(opencl().clGetProgramBuildInfo, program_.get(), device,
                                          cl_program_build_info{CL_PROGRAM_BUILD_LOG}));
  }
  check_opencl(result, failure);
}

std::string OpenClProgram::binary() const {
  std::size_t size = 0;
  if (opencl().clGetProgramInfo(program_.get(), CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr) != CL_SUCCESS)
    return {};
  std::string bytes(size, '\0');
  char* room = bytes.data();
  const cl_int result = opencl().clGetProgramInfo(program_.get(), CL_PROGRAM_BINARIES, sizeof room, &room, nullptr);
  return result == CL_SUCCESS ? bytes : "";
}

unsigned OpenClProgram::group_threads(const std::string& kernel) {
  const std::lock_guard lock(mutex_);
  if (find(kernel) == nullptr) return 0;
  return static_cast<unsigned>(
      query_opencl<std::array<std::size_t, 3>>(opencl().clGetKernelWorkGroupInfo, find(kernel), device_,
                                               cl_kernel_work_group_info{CL_KERNEL_COMPILE_WORK_GROUP_SIZE})[0]);
}

bool OpenClProgram::fits_device(unsigned threads) {
  const auto names =
      query_opencl<std::string>(opencl().clGetProgramInfo, program_.get(), cl_program_info{CL_PROGRAM_KERNEL_NAMES});
  return std::ranges::all_of(words_of(names, ';'), [&](const std::string& kernel) {
    const unsigned required = group_threads(kernel);
    const std::lock_guard lock(mutex_);
    return (required != 0 ? required : threads) <=
           query_opencl<std::size_t>(opencl().clGetKernelWorkGroupInfo, find(kernel), device_,
                                     cl_kernel_work_group_info{CL_KERNEL_WORK_GROUP_SIZE});
  });
}

int OpenClProgram::launch(void* queue, const std::string& kernel, std::size_t groups, std::size_t threads,
                          std::span<const KernelArgument> arguments) {
  const std::lock_guard lock(mutex_);
  cl_kernel found = find(kernel);
  for (cl_uint index = 0; index < arguments.size(); ++index) {
    const cl_int result = opencl().clSetKernelArg(found, index, arguments[index].bytes, &arguments[index].bits);
    if (result != CL_SUCCESS) return result;
  }
  const std::size_t all = groups * threads;
  return static_cast<OpenClCommands*>(queue)->enqueue(opencl().clEnqueueNDRangeKernel, found, 1U, nullptr, &all,
                                                      &threads);
}

cl_kernel OpenClProgram::find(const std::string& kernel) {
  OpenClOwned<cl_kernel>& found = kernels_[kernel];
  cl_int result = CL_SUCCESS;
  if (!found) found.reset(opencl().clCreateKernel(program_.get(), kernel.c_str(), &result));
  if (result != CL_INVALID_KERNEL_NAME) check_opencl(result, "make a kernel");
  return found.get();
}

}  // namespace octad::detail
