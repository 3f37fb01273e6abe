// The host side of a job with CUDA kernels. Any C++ compiler can build it.
#pragma once

#include <array>
#include <memory>
#include <octad/detail/device/typed_program.hpp>

namespace octad::detail {

/// Tells the runtime that this program has the CUDA back end. It does not start CUDA.
bool link_cuda();

/// Launches one of a job's kernels. It is defined in launch.cuh, which only nvcc compiles.
template <class Job, class Items>
int launch_with_cuda(const Job& job, const DeviceLaunch& launch, const DeviceArguments& arguments);

template <class Job, class... Access>
class CudaKernels final : public DeviceKernels {
 public:
  CudaKernels(const Job& job, unsigned blocks) : job_(job), blocks_(blocks) {}

  [[nodiscard]] DeviceShape shape() const override {
    return {.map_blocks = blocks_,
            .other_blocks = blocks_,
            .map_block_threads = block_threads,
            .warp_threads = warp_threads,
            .node_bytes = node_bytes<Job>(0),
            .reserved_nodes = shared_slots(job_),
            .folds = folds_on_device<Job>,
            .hashing = DeviceHashing::in_map,
            .sorts = true,
            .single_digit = Scalar<KeyOfJob<Job>>,
            .signed_key = std::is_signed_v<KeyOfJob<Job>>,
            .keys_in_slots = keys_in_slots<Job>};
  }

  [[nodiscard]] unsigned threads_of(DeviceKernel /*kernel*/) const override { return block_threads; }
  [[nodiscard]] std::vector<std::span<const std::byte>> side_data() const override { return side_data_of(job_); }

  [[nodiscard]] int launch(const DeviceLaunch& launch, const DeviceArguments& arguments) const override {
    Job job = job_;
    for_each_side_span(job, [next = launch.side_data.begin()]<class T>(std::span<const T>& span) mutable {
      span = {reinterpret_cast<const T*>(*next++), span.size()};
    });
    constexpr std::array launchers{&launch_with_cuda<Job, ItemsFor<Access>>...};
    return launchers[launch.feed](job, launch, arguments);
  }

 private:
  template <class FeedAccess>
  using ItemsFor =
      decltype(stage_feed(FeedAccess{}, std::declval<const Job&>(), InputRange{}, std::declval<BatchWriter&>()));

  const Job& job_;
  unsigned blocks_;
};

template <class Job, class... Access>
class CudaProgram final : public DeviceProgram {
  static_assert(HasItem<Job> || !(std::is_same_v<Access, ChunkAccess> || ...),
                "octad: to read chunks on a device, a job needs `using Item = ...;`");

 public:
  CudaProgram(const Job& job, ResidentPairs* result) : job_(job), result_(result) {}

  [[nodiscard]] Backend backend() const override { return Backend::cuda; }

  void stage(std::size_t feed, const InputRange& range, BatchWriter& batch) const override {
    with_feed<Access...>(feed, [&](auto access) { stage_feed(access, job_, range, batch); });
  }

  [[nodiscard]] FeedItems items_of(std::size_t feed) const override { return std::array{feed_items<Access>...}[feed]; }
  [[nodiscard]] ResidentPairs* resident_result() const override { return result_; }

  [[nodiscard]] std::unique_ptr<const DeviceKernels> load(Device& device) const override {
    return std::make_unique<CudaKernels<Job, Access...>>(job_, full_grid_blocks(device));
  }

 private:
  const Job& job_;
  ResidentPairs* result_;
};

template <class Job>
struct WithCuda : Job {
  template <class... Access>
  [[nodiscard]] DevicePrograms device_programs(ResidentPairs* result = nullptr) const {
    DevicePrograms programs;
    programs.push_back(std::make_unique<CudaProgram<Job, Access...>>(*this, result));
    return programs;
  }
};

template <class Job>
struct StaysOnDevice : WithCuda<Job> {
  template <class... Access>
  [[nodiscard]] DevicePrograms device_programs() const {
    return WithCuda<Job>::template device_programs<Access...>(octad_result);
  }

  ResidentPairs* octad_result;
};

}  // namespace octad::detail
