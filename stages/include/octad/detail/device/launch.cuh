// Turns a `DeviceKernel` into a launch. Only the kernels that a job can need are compiled.
#pragma once

#include <cuda_runtime.h>

#include <octad/detail/device/cuda_program.hpp>
#include <octad/detail/device/grouping.cuh>
#include <octad/detail/device/growth.cuh>
#include <octad/detail/device/map.cuh>
#include <octad/detail/device/pack.cuh>

namespace octad::detail {

/// Launches `kernel`, or only asks for its occupancy, or with no blocks only loads it.
cudaError_t start_kernel(const DeviceLaunch& launch, auto* kernel, std::size_t shared_bytes,
                         const auto&... parameters) {
  if (launch.resident_blocks != nullptr)
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(launch.resident_blocks, kernel, block_threads, shared_bytes);
  if (cudaFuncAttributes attributes{}; launch.blocks == 0) return cudaFuncGetAttributes(&attributes, kernel);
  cudaLaunchConfig_t config{};
  config.gridDim = launch.blocks;
  config.blockDim = block_threads;
  config.dynamicSmemBytes = shared_bytes;
  config.stream = static_cast<cudaStream_t>(launch.queue);
  return cudaLaunchKernelEx(&config, kernel, parameters...);
}

template <class Job, class Items>
int launch_with_cuda(const Job& job, const DeviceLaunch& launch, const DeviceArguments& arguments) {
  const auto start = [&](auto* kernel, std::size_t shared_bytes, const auto&... parameters) {
    return start_kernel(launch, kernel, shared_bytes, parameters...);
  };
  using enum DeviceKernel;
  const DeviceKernel kernel = launch.kernel;
  const std::size_t map_shared_bytes = shared_header_bytes + arguments.shared_slots * shared_slot_bytes<Job>;
  if (kernel == map) return start(simt::map<Job, Items>, map_shared_bytes, job, arguments);
  if (kernel == pack) return start(simt::pack<Job, Stored<KeyOfJob<Job>>>, 0, arguments);
  if (kernel == pack_pairs) return start(simt::pack<Job, KeyOfJob<Job>>, 0, arguments);
  if (kernel == move_nodes) return start(simt::move_nodes<Job>, shared_header_bytes, job, arguments);
  if constexpr (keys_in_slots<Job>) {
    if (kernel == clear_slots) return start(simt::each_slot<Job, clear_slots>, 0, arguments);
    if (kernel == list_slots) return start(simt::each_slot<Job, list_slots>, 0, arguments);
  }
  const simt::JobArguments<Job> both{arguments, job};
  if (kernel == take_digits) return start(simt::step<Job, take_digits>, 0, both);
  if constexpr (!Scalar<KeyOfJob<Job>>) {
    if (kernel == sort_tiles) return start(simt::step<Job, sort_tiles>, block_threads * sizeof(simt::Ranked), both);
    if (kernel == merge_runs) return start(simt::step<Job, merge_runs>, 0, both);
  }
  if constexpr (folds_on_device<Job>) {
    if (kernel == mark_groups) return start(simt::step<Job, mark_groups>, 0, both);
    if (kernel == find_groups) return start(simt::step<Job, find_groups>, 0, both);
    if (kernel == fold_groups) return start(simt::step<Job, fold_groups>, 0, both);
  }
  return cudaErrorInvalidDeviceFunction;
}

}  // namespace octad::detail
