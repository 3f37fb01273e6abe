// Jobs on NVIDIA GPUs. Compile the file with nvcc, and link the CMake target octad::cuda.
//
//     struct LastDigits {
//       using Key = std::size_t;
//       using Value = int;
//       OCTAD_FN static void map(std::size_t index, auto& emit) { emit(index % 10, 1); }
//       OCTAD_FN static Value combine(Value a, Value b) { return a + b; }
//     };
//
//     octad::Runtime runtime;
//     const auto job = octad::with_cuda(LastDigits{});
//     const auto counts = octad::run(runtime, job, octad::indices(1000), {.backend = octad::Backend::cuda});
#pragma once

#if defined(__CUDA_ARCH__) && !defined(OCTAD_DEVICE_BUILTINS)
#error "octad: link the CMake target octad::cuda, or pass nvcc the options that the documentation lists"
#endif

#include <octad/detail/device/cuda_program.hpp>
#include <octad/octad.hpp>

#ifdef __CUDACC__
#include <octad/detail/device/launch.cuh>

/// Compiles the kernels of a job that declares `using Item`, so that ordinary C++ files can run it on GPUs too.
#define OCTAD_CUDA_KERNELS(...)                                                                       \
  template int ::octad::detail::launch_with_cuda<__VA_ARGS__, ::octad::detail::ItemsOf<__VA_ARGS__>>( \
      const __VA_ARGS__&, const ::octad::detail::DeviceLaunch&, const ::octad::detail::DeviceArguments&)
#endif

namespace octad {

namespace detail {
inline const bool cuda_is_linked = link_cuda();
}

/// Returns a copy of `job` that `Backend::cuda`, `all` and `automatic` can also run on GPUs.
template <class Job>
detail::WithCuda<Job> with_cuda(const Job& job) {
  static_assert(
      !requires { job.opencl_options; }, "octad: write it the other way round, as with_opencl(with_cuda(job))");
  static_assert(
      std::is_trivially_copy_constructible_v<Job> && std::is_trivially_destructible_v<Job>,
      "octad: a job is copied to the device as bytes; hold arrays as std::span, and name them in `side_data()`");
  return {job};
}

}  // namespace octad
