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
#include <octad/detail/device/resident.hpp>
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

/// Makes an input of an array in a GPU's memory, such as a `thrust::device_vector` or a `std::span`. A job reads it
/// there, after the work that `stream` has when the job is started.
template <class Array>
  requires(std::is_lvalue_reference_v<Array> || std::ranges::borrowed_range<Array>)
auto device_range(Array&& array, CUstream_st* stream = nullptr) {
  if constexpr (requires { array.data().get(); }) {
    return detail::DeviceRange{array.data().get(), array.size(), stream};
  } else {
    return detail::DeviceRange{array.data(), array.size(), stream};
  }
}

/// A job's pairs, side by side in a GPU's memory, as are their strings. It is an input too. Its copies share the pairs.
template <class Key, class Value>
class DeviceResult {
 public:
  DeviceResult() = default;
  DeviceResult(detail::ResidentPairs pairs, const Stats& stats) : pairs_(std::move(pairs)), stats_(stats) {}

  [[nodiscard]] const Pair<Key, Value>* data() const {
    return reinterpret_cast<const Pair<Key, Value>*>(pairs_.data.get());
  }
  [[nodiscard]] std::size_t size() const { return pairs_.count; }
  [[nodiscard]] const Stats& stats() const { return stats_; }

 private:
  friend auto to_input(const DeviceResult& result) {
    return detail::input_on_device(result.data(), result.size(), nullptr, result.pairs_.data);
  }

  detail::ResidentPairs pairs_;
  Stats stats_;
};

/// Runs `with_cuda(job)` on one GPU, and leaves its result there. It is an error if that does not fit.
template <class Job, class Input>
auto run_on_device(Runtime& runtime, const detail::WithCuda<Job>& job, Input&& input, RunOptions options = {}) {
  static_assert(!detail::Has_reduce<Job> && !detail::Has_partition<Job> &&
                    (detail::folds_on_device<Job> || !detail::Has_combine<Job>),
                "octad: `reduce`, `partition`, and a `combine` of strings run on the host, so this job's result "
                "cannot stay on a device");
  if (options.backend == Backend::automatic) options.backend = Backend::cuda;
  if (options.backend != Backend::cuda || options.stable)
    throw Error("a result can stay on a device only if the back end is cuda, and the job is not stable");
  detail::ResidentPairs pairs;
  Stats stats = run(runtime, detail::StaysOnDevice<Job>{job, &pairs}, std::forward<Input>(input), options).stats();
  stats.groups = pairs.count;
  return DeviceResult<typename Job::Key, typename Job::Value>(std::move(pairs), stats);
}

}  // namespace octad
