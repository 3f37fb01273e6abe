// Turns a `DeviceKernel` into a launch. Only the kernels that a job can need are compiled.
#pragma once

#include <cuda_runtime.h>

#include <octad/detail/device/cuda_program.hpp>
#include <octad/detail/device/map.cuh>
#include <octad/detail/device/reduce.cuh>
#include <octad/detail/device/sort.cuh>

namespace octad::detail {

template <class Job, class Items>
int launch_with_cuda(const Job& job, const DeviceLaunch& launch, const DeviceArguments& arguments) {
  const auto start = [&](auto* kernel, std::size_t shared_bytes, const auto&... parameters) {
    cudaLaunchConfig_t config{};
    config.gridDim = launch.blocks;
    config.blockDim = block_threads;
    config.dynamicSmemBytes = shared_bytes;
    config.stream = static_cast<cudaStream_t>(launch.queue);
    return cudaLaunchKernelEx(&config, kernel, parameters..., arguments);
  };
  const DeviceKernel kernel = launch.kernel;
  if (kernel == DeviceKernel::map) return start(simt::map<Job, Items>, sizeof(simt::MapShared<Job>), job);
  if (kernel == DeviceKernel::digits) return start(simt::digits<Job>, 0);
  if (kernel == DeviceKernel::pack) return start(simt::pack<Job>, 0);
  if constexpr (!Scalar<KeyOfJob<Job>>) {
    if (kernel == DeviceKernel::sort_tiles) return start(simt::sort_tiles<Job>, sizeof(simt::Tile));
    if (kernel == DeviceKernel::merge) return start(simt::merge<Job>, 0);
  }
  if constexpr (folds_on_device<Job>) {
    if (kernel == DeviceKernel::mark_groups) return start(simt::mark_groups<Job>, 0);
    if (kernel == DeviceKernel::find_groups) return start(simt::find_groups<Job>, 0);
    if (kernel == DeviceKernel::fold_groups) return start(simt::fold_groups<Job>, 0, job);
  }
  return cudaErrorInvalidDeviceFunction;
}

}  // namespace octad::detail
