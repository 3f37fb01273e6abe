// A device's one hash table, which is insert-only. Keys of up to 8 bytes lie in its slots, as in cuCollections. For
// other keys the slots name nodes in the arena, as in MapCG.
#pragma once

#include <cstring>
#include <octad/detail/device/node_arena.cuh>
#include <octad/detail/device/update.cuh>

namespace octad::detail::simt {

/// A table whose slots are nodes. They fill the arena, and the last is for the key of word 0, which marks a free slot.
template <class Job>
class SlotTable {
  using Key = KeyOfJob<Job>;
  using Word = std::conditional_t<key_is_word<Job> && sizeof(Key) == 4, std::uint32_t, std::uint64_t>;

 public:
  __device__ SlotTable(const Job& job, const DeviceArguments& arguments, NodeArena<Job>& arena)
      : job_(job), arguments_(arguments), arena_(arena) {}

  // A job's own hash might crowd the keys together, and they need none.
  [[nodiscard]] __device__ std::uint64_t hash(const Key& key) const {
    return hash_word(word_for(key), arguments_.seed);
  }

  /// Returns false if the key is new and the table is full, which a long search is taken to show.
  __device__ bool fold(const Key& key, std::uint64_t hash, auto first, auto update) {
    const Word word = word_for(key);
    const Word mark = word != 0 ? word : 1;
    for (std::uint64_t index = hash; index != hash + arguments_.most_probes; ++index) {
      const std::uint64_t place = word != 0 ? index & arguments_.slot_mask : arguments_.slot_mask + 1;
      Node<Job>& node = node_at<Job>(arguments_, static_cast<Entry>(place * granules));
      const auto slot = atomic<in_device>(word_in(node));
      Word seen = slot.load(memory_order_relaxed);
      if (seen == 0 && slot.compare_exchange_strong(seen, mark, memory_order_relaxed)) {
        fill(node, key, first());
        return true;
      }
      if (seen != mark) continue;
      update_value<in_device>(job_, node, first, update);
      return true;
    }
    arena_.note_failure(granules);
    return false;
  }

  /// Keeps a record that found the table full in the arena's reserve.
  __device__ void set_aside(const RecordOf<Job>& record) {
    ::new (&node_at<Job>(arguments_, arena_.allocate_in_reserve(granules))) Node<Job>{record};
    ++unlisted;
  }

  __device__ static void clear(const DeviceArguments& arguments, std::uint32_t place) {
    Node<Job>& node = node_at<Job>(arguments, place * granules);
    word_in(node) = 0;
    if constexpr (combines_natively<Job>) {
      node.record.value = identity<Job>();
    } else {
      node.lock = 1;
    }
  }

  /// Adds the node in a slot, or past those in the reserve, to the entries. The table cannot be searched afterwards.
  __device__ static void list(const DeviceArguments& arguments, std::uint32_t place) {
    Word& word = word_in(node_at<Job>(arguments, place * granules));
    if (place <= arguments.slot_mask + 1 && word == 0) return;
    if (place == arguments.slot_mask + 1) word = 0;
    arguments.entries[count_in(arguments.status->groups)] = place * granules;
  }

  std::uint32_t unlisted = 0;  ///< The nodes that this thread has added, and that the status does not count yet.

 private:
  static constexpr auto granules = static_cast<Entry>(node_bytes<Job>(0) / granule_bytes);

  __device__ static Word word_for(const Key& key) {
    Word word = 0;
    auto* next = reinterpret_cast<std::byte*>(&word);
    for_each_leaf(key, [&](const auto& leaf) {
      std::memcpy(next, &leaf, sizeof leaf);
      next += sizeof leaf;
    });
    return word;
  }

  __device__ static Word& word_in(Node<Job>& node) {
    if constexpr (key_is_word<Job>) {
      using Aliased [[gnu::may_alias]] = Word;
      return reinterpret_cast<Aliased&>(node.record.key);
    } else {
      return node.key_word;
    }
  }

  __device__ void fill(Node<Job>& node, [[maybe_unused]] const Key& key, const ValueOfJob<Job>& value) {
    ++unlisted;
    if constexpr (!key_is_word<Job>) ::new (&node.record.key) Key(key);
    if constexpr (combines_natively<Job>) {
      update_natively<in_device>(node, value);
    } else {
      ::new (&node.record.value) ValueOfJob<Job>(value);
      atomic<in_device>(node.lock).store(0, memory_order_release);
    }
  }

  const Job& job_;
  const DeviceArguments& arguments_;
  NodeArena<Job>& arena_;
};

/// A table whose slots hold the hash's high half, and the entry of a node plus one. A search always ends, since there
/// are more slots than the arena has room for nodes.
template <class Job>
class NodeTable {
  using Key = Stored<KeyOfJob<Job>>;

 public:
  __device__ NodeTable(const Job& job, const DeviceArguments& arguments, NodeArena<Job>& arena)
      : job_(job), arguments_(arguments), arena_(arena) {}

  [[nodiscard]] __device__ std::uint64_t hash(const Key& key) const { return hash_of(job_, key, arguments_.seed); }

  [[nodiscard]] __device__ const Node<Job>* find(const Key& key, std::uint64_t hash) const {
    return search(key, hash, [](const auto& /*slot*/) { return std::uint64_t{0}; });
  }

  /// Returns false if the key is new and the arena is full.
  __device__ bool fold(const Key& key, std::uint64_t hash, auto first, auto update) {
    Entry fresh = no_entry;
    Node<Job>* const node = search(key, hash, [&](const auto& slot) {
      std::uint64_t seen = 0;
      if (fresh == no_entry) fresh = arena_.copy({key, first()});
      if (fresh != no_entry && slot.compare_exchange_strong(seen, hash >> 32 << 32 | (fresh + 1), memory_order_acq_rel))
        arena_.list(fresh);
      return seen;
    });
    if (node != nullptr) update_value<in_device>(job_, *node, first, update);
    return node != nullptr || fresh != no_entry;
  }

 private:
  // At an empty slot it calls `claim(slot)`, which returns what another thread has put there meanwhile, or 0 to end the
  // search with null.
  [[nodiscard]] __device__ Node<Job>* search(const Key& key, std::uint64_t hash, auto claim) const {
    for (std::uint64_t index = hash;; ++index) {
      const auto slot = atomic<in_device>(arguments_.slots[index & arguments_.slot_mask]);
      std::uint64_t seen = slot.load(memory_order_acquire);
      if (seen == 0) seen = claim(slot);
      if (seen == 0) return nullptr;
      if (seen >> 32 != hash >> 32) continue;
      if (Node<Job>& node = node_at<Job>(arguments_, static_cast<Entry>(seen) - 1); key_equal(node.record.key, key))
        return &node;
    }
  }

  const Job& job_;
  const DeviceArguments& arguments_;
  NodeArena<Job>& arena_;
};

template <class Job>
using GlobalTable = std::conditional_t<keys_in_slots<Job>, SlotTable<Job>, NodeTable<Job>>;

/// Folds a whole record in, which cannot fail once the arena's reserve is open.
template <class Job>
__device__ void fold_record(const Job& job, GlobalTable<Job>& table, const RecordOf<Job>& record) {
  [[maybe_unused]] const bool folded = table.fold(
      record.key, table.hash(record.key), [&] { return record.value; },
      [&](ValueOfJob<Job>& total) { combine_into(job, total, record.value); });
  if constexpr (keys_in_slots<Job>) {
    if (!folded) table.set_aside(record);
  }
}

}  // namespace octad::detail::simt
