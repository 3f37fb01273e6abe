// Helpers that make each call of the CUDA runtime on the right device, and check its result.
#pragma once

#include <cuda_runtime.h>

#include <octad/error.hpp>
#include <string>

namespace octad::detail {

inline void check_cuda(cudaError_t result, const char* action) {
  if (result == cudaSuccess) return;
  cudaGetLastError();  // This clears the error, which the thread's next user of CUDA would take for its own.
  throw Error(std::string("CUDA cannot ") + action + ": " + cudaGetErrorString(result));
}

/// Clears an error that there is no one to report to, as in a destructor.
inline void ignore_cuda(cudaError_t result) {
  if (result != cudaSuccess) cudaGetLastError();
}

/// Makes `call` with `device` current. The thread may be the user's, so its previous device is restored afterwards,
/// unless that device cannot be used.
cudaError_t on_device(int device, auto call) {
  int previous = 0;
  if (const cudaError_t result = cudaGetDevice(&previous); result != cudaSuccess) return result;
  if (previous == device) return call();
  if (const cudaError_t result = cudaSetDevice(device); result != cudaSuccess) return result;
  const cudaError_t result = call();
  ignore_cuda(cudaSetDevice(previous));
  return result;
}

/// Makes `call` exactly once and ignores any error, as a destructor must. If `device` cannot be made current, the call
/// is made on whichever device is.
void release_on_device(int device, auto call) noexcept {
  bool called = false;
  ignore_cuda(on_device(device, [&] { return called = true, call(); }));
  if (!called) ignore_cuda(call());
}

}  // namespace octad::detail
