// The map kernel. It needs no pass that counts its output first. A thread that finds the arena full notes how many of
// its item's pairs were stored. Once the arena has grown or been drained, it maps that item again and skips those
// pairs.
#pragma once

#include <octad/detail/device/items.hpp>
#include <octad/detail/device/shared_table.cuh>

namespace octad::detail::simt {

/// The `emit` that `map` is given in a kernel.
template <class Job>
class Emitter {
  using Key = KeyOfJob<Job>;
  using Value = ValueOfJob<Job>;

 public:
  __device__ Emitter(const Job& job, const DeviceArguments& arguments, NodeArena<Job>& arena, ResumePoint start)
      : job_(job),
        arguments_(arguments),
        arena_(arena),
        global_(job, arguments, arena),
        shared_(job, arguments),
        point_(start) {}

  __device__ void operator()(const Key& key, const Value& value) {
    if constexpr (CanAdd<Job, Value>) {
      add(key, value);
    } else {
      put(
          key, [&] { return value; }, [&](auto& total) { combine_into(job_, total, value); });
    }
  }

  template <class X>
    requires Has_add<Job>
  __device__ void operator()(const Key& key, const X& x) {
    if constexpr (CanAdd<Job, X>) {
      add(key, x);
    } else {
      (*this)(key, static_cast<Value>(x));
    }
  }

  /// Maps this thread's items until they end or the arena is full, and returns the point to resume from.
  template <class Items>
  __device__ ResumePoint map_items() {
    for (; point_.item < arguments_.last; point_ = {point_.item + grid_threads(), 0}) {
      emitted_ = 0;
      Items::visit(arguments_, point_.item, [&](const auto& item) {
        if (!arena_is_full_) job_.map(item, *this);
      });
      if (arena_is_full_) break;
    }
    return point_;
  }

  /// Empties the block's table, and adds up its counts. All the block's threads must call it together.
  __device__ void finish() {
    if constexpr (folds_on_device<Job>) {
      arena_.open_reserve();
      shared_.for_each([&](const RecordOf<Job>& record) { fold_record(job_, global_, record); });
    }
    std::uint32_t entries = 0;
    if constexpr (keys_in_slots<Job>) entries = global_.unlisted;
    shared<BlockHeader>().counters.add_to(*arguments_.status, kept_, entries);
  }

 private:
  template <class X>
  __device__ void add(const Key& key, const X& x) {
    const auto add_to = [&](Value& total) { job_.add(total, x); };
    const auto first = [&] {
      Value total{};
      add_to(total);
      return total;
    };
    put(key, first, add_to);
  }

  __device__ void put(const Key& key, auto first, auto update) {
    if (arena_is_full_ || emitted_++ < point_.pairs || !in_range(key)) return;
    arena_is_full_ = !keep(to_stored(key), first, update);
    if (arena_is_full_) return;
    ++point_.pairs;
    ++kept_;
  }

  __device__ bool keep(const Stored<Key>& key, auto first, [[maybe_unused]] auto update) {
    if constexpr (folds_on_device<Job>) {
      if (arguments_.emit_mode == EmitMode::fold) {
        const std::uint64_t hash = global_.hash(key);
        return shared_.fold(global_, key, hash, first, update) || global_.fold(key, hash, first, update);
      }
    }
    const Entry entry = arena_.copy({key, first()});
    if (entry == no_entry) return false;
    const std::uint32_t place = arena_.list(entry);
    if (arguments_.emit_mode == EmitMode::list_in_order)
      arguments_.digits[place] = std::uint64_t{point_.item} << 32 | point_.pairs;
    return true;
  }

  __device__ bool in_range([[maybe_unused]] const Key& key) {
    if constexpr (Has_key_range<Job>) {
      if (const auto index = static_cast<std::uint64_t>(key); index >= arguments_.key_range) {
        if (atomic<in_device>(arguments_.status->has_rejected_key).exchange(1, memory_order_relaxed) == 0)
          arguments_.status->rejected_key = index;
        return false;
      }
    }
    return true;
  }

  const Job& job_;
  const DeviceArguments& arguments_;
  NodeArena<Job>& arena_;
  GlobalTable<Job> global_;
  SharedTable<Job> shared_;
  ResumePoint point_;
  std::uint32_t emitted_ = 0;  // The pairs that the current item has emitted.
  std::uint64_t kept_ = 0;
  bool arena_is_full_ = false;
};

template <class... Spans>
__device__ void require_same_layouts(const std::tuple<Spans&...>* /*side_data*/,
                                     [[maybe_unused]] const void* somewhere) {
  (require_same_layout<typename Spans::value_type>(somewhere), ...);
}

/// Checks each of a job's types that crosses to the device, but for its items, which check themselves.
template <class Job>
__device__ void require_same_layouts(const void* somewhere) {
  require_same_layout<Job>(somewhere);
  require_same_layout<KeyOfJob<Job>>(somewhere);
  require_same_layout<ValueOfJob<Job>>(somewhere);
  require_same_layout<RecordOf<Job>>(somewhere);
  require_same_layout<Node<Job>>(somewhere);
  if constexpr (Has_side_data<Job>)
    require_same_layouts(static_cast<decltype(std::declval<Job&>().side_data())*>(nullptr), somewhere);
}

template <class Job, class Items>
__global__ void __launch_bounds__(block_threads)
    map(const __grid_constant__ Job job, const __grid_constant__ DeviceArguments arguments) {
  require_same_layouts<Job>(arguments.input);
  auto& block = shared<BlockHeader>();
  std::uint64_t& cursor = block.warp_cursors[threadIdx.x / warp_threads];
  std::uint64_t& cursor_between_launches = arguments.warp_cursors[thread_in_grid() / warp_threads];
  const bool leads_warp = threadIdx.x % warp_threads == 0;
  if (leads_warp) cursor = cursor_between_launches;
  if (threadIdx.x == 0) {
    block.counters = {};
    block.skips_table = SharedTable<Job>::is_useless(*arguments.status);
  }
  SharedTable<Job>(job, arguments).clear();
  __syncthreads();

  NodeArena<Job> arena(arguments, cursor);
  ResumePoint& point = arguments.resume_points[thread_in_grid()];
  const ResumePoint start = arguments.resuming ? point : ResumePoint{arguments.first + thread_in_grid(), 0};
  Emitter<Job> emitter(job, arguments, arena, start);
  point = emitter.template map_items<Items>();
  __syncthreads();
  emitter.finish();
  if (leads_warp) cursor_between_launches = cursor;
}

}  // namespace octad::detail::simt
