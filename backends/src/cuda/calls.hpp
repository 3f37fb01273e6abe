// Every call of the CUDA runtime is made on the right device, and checked.
#pragma once

#include <cuda_runtime.h>

#include <octad/error.hpp>
#include <string>

namespace octad::detail {

inline void check_cuda(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // Or the next user of CUDA on this thread would take it for its own.
  throw Error(std::string("CUDA cannot ") + action + ": " + cudaGetErrorString(result));
}

/// Where there is no one to tell.
inline void ignore_cuda(cudaError_t result) {
  if (result != cudaSuccess) cudaGetLastError();
}

/// The thread may be the user's, so its current device is put back, unless that one cannot be used.
cudaError_t on_device(int device, auto call) {
  int previous = 0;
  if (const cudaError_t result = cudaGetDevice(&previous); result != cudaSuccess) return result;
  if (previous == device) return call();
  if (const cudaError_t result = cudaSetDevice(device); result != cudaSuccess) return result;
  const cudaError_t result = call();
  ignore_cuda(cudaSetDevice(previous));
  return result;
}

/// For destructors: `call` is made once, on another current device if it must be.
void release_on_device(int device, auto call) noexcept {
  bool called = false;
  ignore_cuda(on_device(device, [&] { return called = true, call(); }));
  if (!called) ignore_cuda(call());
}

}  // namespace octad::detail
