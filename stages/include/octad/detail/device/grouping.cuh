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
__device__ RecordOf<Job>& record_at(const JobArguments<Job>* arguments, Entry entry) {
  return node_at<Job>(*arguments, entry).record;
}

template <class Job>
__device__ uint64_t entry_digit([[maybe_unused]] const JobArguments<Job>* arguments, [[maybe_unused]] Entry entry) {
  if constexpr (has_digits<KeyOfJob<Job>>) {
    return key_digit(record_at(arguments, entry).key, 0);
  } else {
    return 0;
  }
}

template <class Job>
__device__ bool entry_less(const JobArguments<Job>* arguments, Entry a, Entry b) {
  return key_less(record_at(arguments, a).key, record_at(arguments, b).key);
}

template <class Job>
__device__ bool entry_equal(const JobArguments<Job>* arguments, Entry a, Entry b) {
  return key_equal(record_at(arguments, a).key, record_at(arguments, b).key);
}

template <class Job>
__device__ void fold_entry(const JobArguments<Job>* arguments, Entry total, Entry other) {
  combine_into(arguments->job, record_at(arguments, total).value, record_at(arguments, other).value);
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
__global__ void __launch_bounds__(block_threads) step(const __grid_constant__ JobArguments<Job> arguments) {
  if constexpr (kernel == DeviceKernel::take_digits) take_digits(&arguments);
  if constexpr (kernel == DeviceKernel::sort_tiles) sort_tiles(&arguments, &shared<Ranked>());
  if constexpr (kernel == DeviceKernel::merge_runs) merge_runs(&arguments);
  if constexpr (kernel == DeviceKernel::mark_groups) mark_groups(&arguments);
  if constexpr (kernel == DeviceKernel::find_groups) find_groups(&arguments);
  if constexpr (kernel == DeviceKernel::fold_groups) fold_groups(&arguments);
}

}  // namespace octad::detail::simt
