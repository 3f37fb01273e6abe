#pragma once

#include <array>
#include <octad/detail/access.hpp>
#include <octad/detail/chunk_items.hpp>
#include <octad/detail/job_kernels.hpp>

namespace octad::detail {

template <class Job, class Item>
concept MapsWhole = requires(const Job& job, const Item& item, Emitter<Job>& emit) { job.map(item, emit); };
template <class Job, class Item>
concept CanMap =
    MapsWhole<Job, Item> || (std::is_same_v<Item, Chunk> && HasItem<Job> && MapsWhole<Job, typename Job::Item>);

template <class Job, class Access>
concept MapsRuns = std::is_same_v<Access, ElementAccess<typename Access::Item>> &&
                   requires(const Job& job, std::span<const typename Access::Item> items, Emitter<Job>& emit) {
                     job.map_on_cpu(items, emit);
                   };

/// Adds the map kernel, which also depends on the inputs.
template <class Held, class... Access>
class MapKernels final : public JobKernels<Held> {
  using Job = typename JobKernels<Held>::Job;

 public:
  using JobKernels<Held>::JobKernels;

  void map(std::size_t feed, const InputRange& stretch, MapOutlet& out) const override {
    if constexpr (JobKernels<Held>::is_dense) {
      constexpr std::array to_array{&map_items<Access, true>...};
      if (out.dense.size != 0) return to_array[feed](this->job(), stretch, out);
    }
    constexpr std::array kernels{&map_items<Access, false>...};
    kernels[feed](this->job(), stretch, out);
  }

  [[nodiscard]] DevicePrograms device_programs() const override { return device_programs_of<Access...>(this->job()); }

 private:
  template <class FeedAccess, bool to_array>
  static void map_items(const Job& job, const InputRange& stretch, MapOutlet& out) {
    Emitter<Job, to_array> emit(job, out);
    using Item = typename FeedAccess::Item;
    if constexpr (MapsRuns<Job, FeedAccess>) {
      job.map_on_cpu(std::span(reinterpret_cast<const Item*>(stretch.data), stretch.count), emit);
    } else {
      FeedAccess::for_each(
          stretch, *out.stopped, [&](const Item& item) __attribute__((always_inline)) {
            if constexpr (Has_map_on_cpu<Job>) {
              job.map_on_cpu(item, emit);
            } else if constexpr (MapsWhole<Job, Item>) {
              job.map(item, emit);
            } else {
              map_items_of(job, item, emit);
            }
          });
    }
  }
};

template <class Job, class... Access>
consteval bool check_job() {
  if constexpr (!check_types<Job>()) {  // NOLINT(bugprone-branch-clone): each branch has reported its own error.
    return false;
  } else if constexpr (!check_members<Job>()) {
    return false;
  } else if constexpr (!(CanMap<Job, typename Access::Item> && ...)) {
    static_assert(never<Job>, "octad: declare `void map(const Item&, auto& emit) const` for each input's items");
    return false;
  } else {
    return true;
  }
}

}  // namespace octad::detail
