// The host side of a job with CUDA kernels. Any C++ compiler can build it.
#pragma once

#include <array>
#include <memory>
#include <octad/detail/device/items.hpp>
#include <octad/detail/device/node.hpp>
#include <octad/detail/device/program.hpp>
#include <tuple>

namespace octad::detail {

/// Tells the runtime that this program has the CUDA back end. It does not start CUDA.
bool link_cuda();

/// Defined where nvcc compiles.
template <class Job, class Items>
int launch_with_cuda(const Job& job, const DeviceLaunch& launch, const DeviceArguments& arguments);

template <class Job>
void for_each_side_span(Job& job, [[maybe_unused]] auto visit) {
  if constexpr (Has_side_data<Job>) std::apply([&](auto&... spans) { (visit(spans), ...); }, job.side_data());
}

template <class Job, class... Access>
class CudaProgram final : public DeviceProgram {
  static_assert(HasItem<Job> || !(std::is_same_v<Access, ChunkAccess> || ...),
                "octad: to read chunks on a device, a job needs `using Item = ...;`");

 public:
  explicit CudaProgram(const Job& job) : job_(job) {}

  [[nodiscard]] DeviceShape shape() const override {
    return {.backend = Backend::cuda,
            .node_bytes = node_bytes<Job>(0),
            .shared_slots = shared_slots<Job>,
            .folds = folds_on_device<Job>,
            .single_digit = Scalar<KeyOfJob<Job>>,
            .signed_key = std::is_signed_v<KeyOfJob<Job>>};
  }

  [[nodiscard]] std::vector<std::span<const std::byte>> side_data() const override {
    std::vector<std::span<const std::byte>> all;
    Job job = job_;
    for_each_side_span(job, [&]<class Span>(Span& span) {
      static_assert(
          std::is_same_v<Span, std::span<const typename Span::value_type>> && is_plain_item<typename Span::value_type>,
          "octad: `side_data()` must tie members of type std::span<const T>, for a trivially copyable T");
      all.push_back(std::as_bytes(span));
    });
    return all;
  }

  void stage(std::size_t feed, const Stretch& stretch, BatchWriter& batch) const override {
    std::size_t index = 0;
    ((index++ == feed ? void(stage_feed(Access{}, job_, stretch, batch)) : void()), ...);
  }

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
      decltype(stage_feed(FeedAccess{}, std::declval<const Job&>(), Stretch{}, std::declval<BatchWriter&>()));

  const Job& job_;
};

template <class Job>
struct WithCuda : Job {
  template <class... Access>
  [[nodiscard]] std::unique_ptr<const DeviceProgram> device_program() const {
    return std::make_unique<CudaProgram<Job, Access...>>(*this);
  }
};

}  // namespace octad::detail
