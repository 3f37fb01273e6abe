// The steps of sort grouping, as CUDA kernels.
#pragma once

#include <octad/detail/device/node_arena.cuh>
#include <octad/detail/emitter.hpp>

namespace octad::detail::simt {

using std::uint32_t;
using std::uint64_t;

template <class Job>
struct JobArguments : DeviceArguments {
  Job job;
};

template <class Job>
__device__ RecordOf<Job>& record_at(const JobArguments<Job>* memory, Entry entry) {
  return node_at<Job>(*memory, entry).record;
}

template <class Job>
__device__ uint64_t entry_digit([[maybe_unused]] const JobArguments<Job>* memory, [[maybe_unused]] Entry entry) {
  if constexpr (has_digits<KeyOfJob<Job>>) {
    return key_digit(record_at(memory, entry).key, 0);
  } else {
    return 0;
  }
}

template <class Job>
__device__ bool entry_less(const JobArguments<Job>* memory, Entry a, Entry b) {
  return key_less(record_at(memory, a).key, record_at(memory, b).key);
}

template <class Job>
__device__ bool entry_equal(const JobArguments<Job>* memory, Entry a, Entry b) {
  return key_equal(record_at(memory, a).key, record_at(memory, b).key);
}

template <class Job>
__device__ void fold_entry(const JobArguments<Job>* memory, Entry total, Entry other) {
  combine_into(memory->job, record_at(memory, total).value, record_at(memory, other).value);
}

inline __device__ uint32_t least(uint32_t a, uint32_t b) { return a < b ? a : b; }

#define OCTAD_STEP           \
  template <class Arguments> \
  __device__
#define OCTAD_SHARED
#include <octad/detail/device/grouping_steps.h>
#undef OCTAD_STEP
#undef OCTAD_SHARED

template <class Job, DeviceKernel kernel>
__global__ void __launch_bounds__(block_threads) step(const __grid_constant__ JobArguments<Job> memory) {
  if constexpr (kernel == DeviceKernel::take_digits) take_digits(&memory);
  if constexpr (kernel == DeviceKernel::sort_tiles) sort_tiles(&memory, &shared<Ranked>());
  if constexpr (kernel == DeviceKernel::merge_runs) merge_runs(&memory);
  if constexpr (kernel == DeviceKernel::mark_groups) mark_groups(&memory);
  if constexpr (kernel == DeviceKernel::find_groups) find_groups(&memory);
  if constexpr (kernel == DeviceKernel::fold_groups) fold_groups(&memory);
}

}  // namespace octad::detail::simt
