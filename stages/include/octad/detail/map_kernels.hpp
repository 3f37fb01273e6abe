#pragma once

#include <array>
#include <octad/detail/access.hpp>
#include <octad/detail/chunk_items.hpp>
#include <octad/detail/job_kernels.hpp>
#include <octad/jobs.hpp>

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

template <class Job>
struct WithCuda;
template <class Job>
struct WithOpenCl;
template <class Job>
struct StaysOnDevice;

/// The base of a job that has all its members but `map`. Jobs that have the same one share their `JobKernels`, which
/// take most of the time to compile.
template <class Job>
struct GroupingPart : std::type_identity<Job> {};
template <class Part, class Map>
struct GroupingPart<LambdaJob<Part, Map>> : std::type_identity<Part> {};
template <class Job>
struct GroupingPart<WithCuda<Job>> : GroupingPart<Job> {};
template <class Job>
struct GroupingPart<WithOpenCl<Job>> : GroupingPart<Job> {};
template <class Job>
struct GroupingPart<StaysOnDevice<Job>> : GroupingPart<Job> {};

/// Adds the map kernel, which also depends on the types of the inputs. The job must outlive it.
template <class Job, class... Access>
class MapKernels final : public JobKernels<typename GroupingPart<Job>::type> {
  using Base = JobKernels<typename GroupingPart<Job>::type>;

 public:
  explicit MapKernels(const Job& job) : Base(job), job_(job) {}
  explicit MapKernels(const Job&& job) = delete;

  void map(std::size_t feed, const InputRange& range, MapOutlet& out) const override {
    if constexpr (Base::is_dense && can_delay<Job>) {
      constexpr std::array to_large_array{&map_items<Access, EmitTarget::large_array>...};
      if (out.dense.present_bits != nullptr) return to_large_array[feed](job_, range, out);
    }
    if constexpr (Base::is_dense) {
      constexpr std::array to_array{&map_items<Access, EmitTarget::array>...};
      if (out.dense.size != 0) return to_array[feed](job_, range, out);
    }
    constexpr std::array kernels{&map_items<Access, EmitTarget::batch>...};
    kernels[feed](job_, range, out);
  }

  [[nodiscard]] DevicePrograms device_programs() const override { return device_programs_of<Access...>(job_); }

 private:
  template <class FeedAccess, EmitTarget target>
  static void map_items(const Job& job, const InputRange& range, MapOutlet& out) {
    Emitter<Job, target> emit(job, out);
    using Item = typename FeedAccess::Item;
    if constexpr (MapsRuns<Job, FeedAccess>) {
      job.map_on_cpu(std::span(reinterpret_cast<const Item*>(range.data), range.count), emit);
    } else {
      FeedAccess::for_each(
          range, *out.stopped, [&](const Item& item) __attribute__((always_inline)) {
            if constexpr (Has_map_on_cpu<Job>) {
              job.map_on_cpu(item, emit);
            } else if constexpr (MapsWhole<Job, Item>) {
              job.map(item, emit);
            } else {
              map_items_of(job, item, emit);
            }
          });
    }
    emit.finish();
  }

  const Job& job_;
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
