// The allocator of nodes, as in MapCG. Each warp takes a block from the arena, and its threads bump a cursor in shared
// memory. Nothing is freed until the arena is drained, and no thread ever waits for another.
#pragma once

#include <new>
#include <octad/detail/device/node.hpp>
#include <octad/detail/device/warp.cuh>

namespace octad::detail::simt {

/// An entry names a node by the index of its first granule.
using Entry = std::uint32_t;
inline constexpr Entry no_entry = ~Entry{0};

template <class Job>
__device__ Node<Job>& node_at(const DeviceArguments& arguments, Entry entry) {
  return *reinterpret_cast<Node<Job>*>(arguments.arena + std::size_t{entry} * granule_bytes);
}

template <class Job>
class NodeArena {
 public:
  /// `cursor` holds the end of the warp's block in its high half, and the next free granule in its low half.
  __device__ NodeArena(const DeviceArguments& arguments, std::uint64_t& cursor)
      : arguments_(arguments), cursor_(cursor) {}

  /// Copies `record` and its strings into a new node. Returns `no_entry` if the arena is full.
  [[nodiscard]] __device__ Entry copy(const RecordOf<Job>& record) const {
    const std::size_t bytes = node_bytes<Job>(string_bytes(record.key) + string_bytes(record.value));
    Entry entry = allocate(bytes / granule_bytes);
    if (entry == no_entry && may_use_reserve_) entry = allocate_in_reserve(bytes / granule_bytes);
    if (entry == no_entry) return entry;
    auto* const node = ::new (&node_at<Job>(arguments_, entry)) Node<Job>{record};
    std::byte* end = reinterpret_cast<std::byte*>(node) + bytes;
    own_strings(node->record.key, end);
    own_strings(node->record.value, end);
    return entry;
  }

  /// Adds a node to the list of those that will be drained, and returns its place there. The list cannot overflow.
  __device__ std::uint32_t list(Entry entry) const {  // NOLINT(modernize-use-nodiscard): the table needs no place.
    const std::uint32_t place = count_in(arguments_.status->entries);
    arguments_.entries[place] = entry;
    return place;
  }

  /// Lets `copy` use the reserve beyond the arena's end. The reserve has room for every block's shared table, so
  /// emptying those tables cannot fail.
  __device__ void open_reserve() { may_use_reserve_ = true; }

  [[nodiscard]] __device__ Entry allocate_in_reserve(std::uint64_t granules) const {
    return arguments_.arena_granules + atomic<in_device>(arguments_.status->reserve_top)
                                           .fetch_add(static_cast<Entry>(granules), memory_order_relaxed);
  }

  /// Tells the host that the arena is full.
  __device__ void note_failure(std::uint64_t granules) const {
    atomic<in_device>(arguments_.status->largest_failed_granules).fetch_max(granules, memory_order_relaxed);
  }

 private:
  [[nodiscard]] __device__ Entry allocate(std::uint64_t granules) const {
    const std::uint64_t block = arguments_.warp_block_granules;
    if (granules > block / 4) return take(granules);
    const std::uint64_t cursor = atomic<in_block>(cursor_).fetch_add(granules, memory_order_relaxed);
    const std::uint64_t next = static_cast<Entry>(cursor);
    const std::uint64_t end = cursor >> 32;
    if (next + granules <= end) return static_cast<Entry>(next);
    if (next > end) return take(granules);  // The thread that first ran over the end is still fetching a new block.
    const Entry fresh = take(block);
    if (fresh != no_entry)
      atomic<in_block>(cursor_).store((fresh + block) << 32 | (fresh + granules), memory_order_relaxed);
    return fresh;
  }

  [[nodiscard]] __device__ Entry take(std::uint64_t granules) const {
    const std::uint64_t first =
        atomic<in_device>(arguments_.status->arena_top).fetch_add(granules, memory_order_relaxed);
    if (first + granules <= arguments_.arena_granules) return static_cast<Entry>(first);
    note_failure(granules);
    return no_entry;
  }

  const DeviceArguments& arguments_;
  std::uint64_t& cursor_;
  bool may_use_reserve_ = false;
};

}  // namespace octad::detail::simt
