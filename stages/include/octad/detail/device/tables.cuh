// Hash grouping on a device: a global insert-only table as in MapCG, and in front of it a small table in each block's
// shared memory. In these functions `first()` gives a new key's value, and `update(total)` folds a later value in.
#pragma once

#include <array>
#include <cstring>
#include <octad/detail/device/node_arena.cuh>
#include <octad/detail/emitter.hpp>

namespace octad::detail::simt {

template <cuda::thread_scope scope, class Job>
__device__ void update_value(Node<Job>& node, auto update) {
  using Value = ValueOfJob<Job>;
  SpinBackoff back_off;
  if constexpr (is_atomic_word<Value>) {
    using Word = std::conditional_t<sizeof(Value) == 4, std::uint32_t, std::uint64_t>;
    const auto word = atomic<scope>(reinterpret_cast<Word&>(node.record.value));
    const auto updated = [&](Word bits) {
      alignas(Value) std::array<std::byte, sizeof(Value)> value;
      std::memcpy(value.data(), &bits, sizeof bits);
      update(*reinterpret_cast<Value*>(value.data()));
      std::memcpy(&bits, value.data(), sizeof bits);
      return bits;
    };
    for (;; back_off()) {
      Word seen = word.load(memory_order_relaxed);
      if (word.compare_exchange_strong(seen, updated(seen), memory_order_relaxed)) return;
    }
  } else {
    // Since Volta, the threads of a warp make progress by themselves, so they can wait for each other.
    const auto lock = atomic<scope>(node.lock);
    while (lock.load(memory_order_relaxed) != 0 || lock.exchange(1, memory_order_acquire) != 0) back_off();
    update(node.record.value);
    lock.store(0, memory_order_release);
  }
}

/// Returns the node that the global table has for `key`. At an empty slot it calls `claim(slot)`, which returns what
/// another thread has put there meanwhile, or 0 to end the search with null. A slot holds the hash's high half and the
/// entry plus one. The search always ends, since there are more slots than the arena has room for nodes.
template <class Job>
__device__ Node<Job>* search_table(const DeviceArguments& arguments, const Stored<KeyOfJob<Job>>& key,
                                   std::uint64_t hash, auto claim) {
  for (std::uint64_t index = hash;; ++index) {
    const auto slot = atomic<in_device>(arguments.slots[index & arguments.slot_mask]);
    std::uint64_t seen = slot.load(memory_order_acquire);
    if (seen == 0) seen = claim(slot);
    if (seen == 0) return nullptr;
    if (seen >> 32 != hash >> 32) continue;
    if (Node<Job>& node = node_at<Job>(arguments, static_cast<Entry>(seen) - 1); key_equal(node.record.key, key))
      return &node;
  }
}

/// Folds a pair into the global table. Returns false if the key is new and the arena is full.
template <class Job>
__device__ bool fold_in_table(const DeviceArguments& arguments, const NodeArena<Job>& arena,
                              const Stored<KeyOfJob<Job>>& key, std::uint64_t hash, auto first, auto update) {
  Entry fresh = no_entry;
  Node<Job>* const node = search_table<Job>(arguments, key, hash, [&](const auto& slot) {
    std::uint64_t seen = 0;
    if (fresh == no_entry) fresh = arena.copy({key, first()});
    if (fresh != no_entry && slot.compare_exchange_strong(seen, hash >> 32 << 32 | (fresh + 1), memory_order_acq_rel))
      arena.list(fresh);
    return seen;
  });
  if (node != nullptr) update_value<in_device>(*node, update);
  return node != nullptr || fresh != no_entry;
}

/// A block's table in shared memory. It holds the first keys that the block meets, which are likely to be the frequent
/// ones. A key with strings must be in the global table already, since its slot here points at the strings there.
template <class Job>
class SharedTable {
 public:
  /// All the block's threads must call `clear` together, and `for_each` too.
  __device__ void clear() {
    for (std::size_t slot = threadIdx.x; slot < slots; slot += block_threads) states_[slot] = empty;
  }

  __device__ void for_each(auto visit) {
    for (std::size_t slot = threadIdx.x; slot < slots; slot += block_threads) {
      if (states_[slot] != empty) visit(node(slot).record);
    }
  }

  /// Returns false if the pair must go to the global table instead.
  __device__ bool fold(const DeviceArguments& arguments, const Stored<KeyOfJob<Job>>& key, std::uint64_t hash,
                       auto first, auto update) {
    const auto tag = static_cast<std::uint32_t>(hash >> 32) | first_tag;
    for (std::size_t probe = 0; probe != probes; ++probe) {
      const std::size_t slot = (hash + probe) & (slots - 1);
      const auto state = atomic<in_block>(states_[slot]);
      std::uint32_t seen = state.load(memory_order_acquire);
      if (seen == empty) {
        const Node<Job>* owner = nullptr;
        if (string_bytes(key) != 0) {
          owner = search_table<Job>(arguments, key, hash, [](const auto& /*slot*/) { return std::uint64_t{0}; });
          if (owner == nullptr) return false;
        }
        if (state.compare_exchange_strong(seen, being_written, memory_order_acquire)) {
          ::new (&node(slot)) Node<Job>{{owner != nullptr ? owner->record.key : key, first()}};
          state.store(tag, memory_order_release);
          return true;
        }
      }
      // Without this wait, most threads would contend for one node of the global table at the start of each launch.
      while (seen == being_written) seen = state.load(memory_order_acquire);
      if (seen == tag && key_equal(node(slot).record.key, key)) {
        update_value<in_block>(node(slot), update);
        return true;
      }
    }
    return false;
  }

 private:
  static constexpr std::size_t slots = shared_slots<Job>;
  static constexpr std::size_t probes = slots < 4 ? slots : 4;
  static constexpr std::uint32_t empty = 0;
  static constexpr std::uint32_t being_written = 1;
  static constexpr std::uint32_t first_tag = 2;

  __device__ Node<Job>& node(std::size_t slot) { return reinterpret_cast<Node<Job>*>(nodes_.data())[slot]; }

  alignas(Node<Job>) std::array<std::byte, slots * sizeof(Node<Job>)> nodes_;
  std::array<std::uint32_t, slots> states_;
};

}  // namespace octad::detail::simt
