// What a block of the map kernel keeps in shared memory: its counters, and a small table in front of the device's.
#pragma once

#include <array>
#include <octad/detail/device/tables.cuh>

namespace octad::detail::simt {

/// A block adds each of these to the status once, when it ends.
struct BlockCounters {
  /// All the block's threads must call it together.
  __device__ void add_to(DeviceStatus& status, std::uint64_t own_pairs, std::uint32_t own_entries) {
    add<in_block>(pairs, own_pairs);
    add<in_block>(entries, own_entries);
    __syncthreads();
    if (threadIdx.x != 0) return;
    add<in_device>(status.pairs, pairs);
    add<in_device>(status.entries, entries);
    add<in_device>(status.offered_pairs, std::uint64_t{offered});
    add<in_device>(status.folded_pairs, std::uint64_t{folded});
  }

  template <cuda::thread_scope scope, class Word>
  __device__ static void add(Word& counter, Word count) {
    if (count != 0) atomic<scope>(counter).fetch_add(count, memory_order_relaxed);
  }

  std::uint64_t pairs;
  std::uint32_t entries;
  std::uint32_t offered;  ///< The pairs of the table's trial, and those of them that found their key.
  std::uint32_t folded;
};

struct BlockHeader {
  std::array<std::uint64_t, block_threads / warp_threads> warp_cursors;
  BlockCounters counters;
  bool skips_table;
};
static_assert(sizeof(BlockHeader) <= shared_header_bytes);

/// A block's table. If it has a slot for each key of the job's `key_range`, it is an array. Otherwise it holds the
/// first keys that the block meets, which are likely to be the frequent ones, and is given up if few pairs find their
/// key. A key with strings must be in the global table already, since its slot here points at the strings there.
template <class Job>
class SharedTable {
 public:
  __device__ SharedTable(const Job& job, const DeviceArguments& arguments)
      : job_(job),
        slots_(arguments.shared_slots),
        is_dense_(Has_key_range<Job> && arguments.key_range <= slots_),
        nodes_(reinterpret_cast<Node<Job>*>(shared_bytes + shared_header_bytes)),
        states_(reinterpret_cast<std::uint32_t*>(nodes_ + slots_)) {}

  /// Whether the table has been missing in other blocks. Some blocks try it all the same, since the keys may change.
  __device__ static bool is_useless(DeviceStatus& status) {
    constexpr unsigned blocks_per_trial = 16;
    const std::uint64_t offered = atomic<in_device>(status.offered_pairs).load(memory_order_relaxed);
    const std::uint64_t folded = atomic<in_device>(status.folded_pairs).load(memory_order_relaxed);
    return blockIdx.x % blocks_per_trial != 0 && offered >= trial_pairs && folded * pairs_per_hit < offered;
  }

  /// All the block's threads must call `clear` together, and `for_each` too.
  __device__ void clear() {
    for (std::size_t slot = threadIdx.x; slot < slots_; slot += block_threads) states_[slot] = empty;
  }

  __device__ void for_each(auto visit) {
    for (std::size_t slot = threadIdx.x; slot < slots_; slot += block_threads) {
      if (states_[slot] != empty) visit(nodes_[slot].record);
    }
  }

  /// Returns false if the pair must go to the global table instead.
  __device__ bool fold(const GlobalTable<Job>& global, const Stored<KeyOfJob<Job>>& key, std::uint64_t hash, auto first,
                       auto update) {
    if (trial_ == Trial::failed) return false;
    const auto tag = static_cast<std::uint32_t>(is_dense_ ? 0 : hash >> 32) | first_tag;
    const bool is_tried = !is_dense_ && trial_ == Trial::running && take_part_in_trial();
    for (std::size_t probe = 0; probe != probes && probe != slots_ && trial_ != Trial::failed; ++probe) {
      const std::size_t slot = slot_for(key, hash + probe);
      const auto state = atomic<in_block>(states_[slot]);
      std::uint32_t seen = state.load(memory_order_acquire);
      if (seen == empty) {
        const Stored<KeyOfJob<Job>>* const lasting = lasting_key(global, key, hash);
        if (lasting == nullptr) return false;
        if (state.compare_exchange_strong(seen, being_written, memory_order_acquire)) {
          ::new (&nodes_[slot]) Node<Job>{{*lasting, first()}};
          state.store(tag, memory_order_release);
          return true;
        }
      }
      // Without this wait, most threads would contend for one node of the global table at the start of each launch.
      while (seen == being_written) seen = state.load(memory_order_acquire);
      if (is_dense_ || (seen == tag && key_equal(nodes_[slot].record.key, key))) {
        if (is_tried) BlockCounters::add<in_block>(shared<BlockHeader>().counters.folded, 1U);
        update_value<in_block>(job_, nodes_[slot], first, update);
        return true;
      }
    }
    return false;
  }

 private:
  enum class Trial { running, passed, failed };

  static constexpr std::uint32_t trial_pairs = 1024;
  static constexpr std::uint32_t pairs_per_hit = 8;
  static constexpr std::size_t probes = 4;
  static constexpr std::uint32_t empty = 0;
  static constexpr std::uint32_t being_written = 1;
  static constexpr std::uint32_t first_tag = 2;

  [[nodiscard]] __device__ std::size_t slot_for([[maybe_unused]] const Stored<KeyOfJob<Job>>& key,
                                                std::uint64_t hash) const {
    if constexpr (Has_key_range<Job>) {
      if (is_dense_) return static_cast<std::size_t>(key);
    }
    return hash & (slots_ - 1);
  }

  // Returns false once the trial is over, and then notes how it went.
  __device__ bool take_part_in_trial() {
    auto& block = shared<BlockHeader>();
    const auto offered = atomic<in_block>(block.counters.offered);
    if (!block.skips_table && offered.load(memory_order_relaxed) < trial_pairs) {
      offered.fetch_add(1, memory_order_relaxed);
      return true;
    }
    const bool pays = atomic<in_block>(block.counters.folded).load(memory_order_relaxed) * pairs_per_hit >= trial_pairs;
    trial_ = pays ? Trial::passed : Trial::failed;
    return false;
  }

  __device__ static const Stored<KeyOfJob<Job>>* lasting_key([[maybe_unused]] const GlobalTable<Job>& global,
                                                             const Stored<KeyOfJob<Job>>& key,
                                                             [[maybe_unused]] std::uint64_t hash) {
    if constexpr (!keys_in_slots<Job>) {
      if (string_bytes(key) != 0) {
        const Node<Job>* const owner = global.find(key, hash);
        return owner != nullptr ? &owner->record.key : nullptr;
      }
    }
    return &key;
  }

  const Job& job_;
  std::uint32_t slots_;
  bool is_dense_;
  Node<Job>* nodes_;
  std::uint32_t* states_;
  Trial trial_ = Trial::running;
};

}  // namespace octad::detail::simt
