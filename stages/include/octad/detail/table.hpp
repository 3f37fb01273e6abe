// The typed side of the hash table. The compiled `HashTable` owns the memory and makes it grow.
#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <octad/detail/keys.hpp>
#include <octad/detail/records.hpp>

#ifdef __SSE2__
#include <xmmintrin.h>
#endif

namespace octad::detail {

/// Where to look for a key.
struct Probe {
  std::uint32_t slot;
  std::uint32_t tag;
};

/// Records lie side by side in order of first sight, where frequent keys share cache lines and draining needs no
/// scan. A sparse array of 4-byte slots, probed linearly a group at a time, finds them. A slot is 0, or holds a
/// record's number (from 1) within `mask` and a tag above it. A group fills from its first slot.
struct Table {
  static constexpr std::uint32_t group = 4;
  /// Records are hashed and looked up this many at a time.
  static constexpr std::size_t max_batch = 256;

  std::uint32_t* slots = nullptr;
  std::byte* records = nullptr;
  std::uint32_t mask = 0;
  std::uint32_t size = 0;
  std::uint32_t capacity = 0;
  std::uint64_t seed = 0;
  Outlet* strings = nullptr;  ///< Takes the strings that the table copies.
  bool copies_keys = false;   ///< If false, the records that are put in must outlive the table.
  bool settled = false;       ///< Whether few keys of the last batch were new.

  /// A bucket is chosen by a hash's highest bits, the slot by its lowest, and the tag by those between.
  [[nodiscard]] Probe probe(std::uint64_t hash) const {
    return {static_cast<std::uint32_t>(hash) & mask & -group, static_cast<std::uint32_t>(hash >> 20) & ~mask};
  }

  template <class Record>
  [[nodiscard]] Record* record(std::uint32_t index) const {
    return reinterpret_cast<Record*>(records) + index;
  }

  template <class Record>
  void prefetch_record(std::size_t index) const {
    prefetch(records, index * sizeof(Record));
    constexpr bool may_span_lines =
        max_record_alignment % sizeof(Record) != 0 && sizeof(Record) < 4 * max_record_alignment;
    if constexpr (may_span_lines) prefetch(records, (index + 1) * sizeof(Record) - 1);
  }

  /// Returns the index of a record in the probe's group that has its tag, whatever its key, or at least `mask` if there
  /// is none. Which slot that is cannot be predicted, so nothing branches.
  [[nodiscard]] std::uint32_t candidate(Probe probe) const {
    using Group [[gnu::vector_size(group * sizeof(std::uint32_t))]] = std::uint32_t;
    Group indices;
    std::memcpy(&indices, slots + probe.slot, sizeof indices);
#if defined(__SSE2__) && !defined(__SSE4_1__)  // Without an unsigned minimum, this takes half the instructions.
    const auto matches = static_cast<unsigned>(_mm_movemask_ps(std::bit_cast<__m128>((indices & ~mask) == probe.tag)));
    return (slots[probe.slot + static_cast<unsigned>(std::countr_zero(matches | 1U << (group - 1)))] ^ probe.tag) - 1;
#else
    indices = (indices ^ probe.tag) - 1;
    const auto keep_lesser = [&](Group others) { indices = indices < others ? indices : others; };
    keep_lesser(Group{indices[2], indices[3], indices[0], indices[1]});
    keep_lesser(Group{indices[1], indices[0], indices[3], indices[2]});
    return indices[0];
#endif
  }

  /// The first free slot from the probe's on.
  [[nodiscard, gnu::always_inline]] std::uint32_t free_slot(Probe probe) const {
    while (is_full(probe.slot)) probe.slot = (probe.slot + group) & mask;
    const std::uint32_t* const first = slots + probe.slot;
    return probe.slot + unsigned{first[0] != 0} + unsigned{first[1] != 0} + unsigned{first[2] != 0};
  }
  void link(Probe probe, std::uint32_t index) const { slots[free_slot(probe)] = probe.tag | (index + 1); }
  [[nodiscard]] bool is_full(std::uint32_t first_slot) const { return slots[first_slot + group - 1] != 0; }

  /// Calls `found` with the record of `key`. If there is none, it adds the one that `make` returns, which must fit.
  /// Returns the record's index.
  template <class Record>
  [[gnu::always_inline]] std::uint32_t upsert(const decltype(Record::key)& key, Probe probe, auto found, auto make) {
    for (;; probe.slot = (probe.slot + group) & mask) {
      // Another key may have the same tag, so after the candidate come all the group's slots.
      std::uint32_t index = candidate(probe);
      for (std::uint32_t tried = 0, tries = index < mask ? group + 1 : 0; tried < tries; ++tried) {
        if (index < mask && key_equal(record<Record>(index)->key, key)) [[likely]] {
          found(*record<Record>(index));
          return index;
        }
        index = (slots[probe.slot + tried % group] ^ probe.tag) - 1;
      }
      if (!is_full(probe.slot)) break;
    }
    return add_at<Record>(free_slot(probe), probe.tag, make);
  }

  /// Adds the record of a new key, which must fit, and returns its index.
  template <class Record>
  [[gnu::always_inline]] std::uint32_t add_at(std::uint32_t slot, std::uint32_t tag, auto make) {
    auto* const added = ::new (record<Record>(size)) Record(make());
    if (copies_keys) {
      keep_strings(added->key);
      keep_strings(added->value);
    }
    slots[slot] = tag | (size + 1);
    return size++;
  }

  /// Copies the strings that `tree` points at into the table.
  template <class T>
  [[gnu::always_inline]] void keep_strings(T& tree) const {
    if constexpr (has_strings<T>) {
      const std::size_t bytes = string_bytes(tree);
      if (strings->room.size() < bytes) strings->flush_and_reserve(bytes);
      own_strings(tree, strings->room.strings);
    }
  }
};

/// Changes a value that is in a table. If it then points at other strings, they are copied too.
template <class Value>
[[gnu::always_inline]] inline void update_in(const Table& table, Value& total, auto update) {
  if constexpr (has_strings<Value>) {
    const Value before = total;
    update(total);
    const auto moved = []<class Leaf>(const Leaf& a, const Leaf& b) {
      if constexpr (String<Leaf>) return a.data() != b.data() || a.size() > b.size();
      return false;
    };
    if (any_leaf(moved, std::as_const(total), before)) table.keep_strings(total);
  } else {
    update(total);
  }
}

}  // namespace octad::detail
