// The typed side of the hash table. The compiled `HashTable` owns the memory and makes it grow.
#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/keys.hpp>
#include <octad/detail/rows.hpp>

namespace octad::detail {

/// Where to look for a key.
struct Probe {
  std::uint32_t slot;
  std::uint32_t tag;
};

/// Records lie side by side in order of first sight, where frequent keys share cache lines and draining needs no
/// scan. A sparse array of 4-byte slots, probed linearly, finds them. A slot is 0, or holds a record's number (from
/// 1) within `mask` and a tag above it.
struct Table {
  std::uint32_t* slots = nullptr;
  std::byte* records = nullptr;
  std::uint32_t mask = 0;
  std::uint32_t size = 0;
  std::uint32_t capacity = 0;
  std::uint64_t seed = 0;
  Outlet* strings = nullptr;  ///< Takes the strings that the table copies.
  bool copies_keys = false;   ///< Otherwise the records that are put in outlive the table.

  /// A bucket is chosen by a hash's highest bits, the slot by its lowest, and the tag by those between.
  [[nodiscard]] Probe probe(std::uint64_t hash) const {
    return {static_cast<std::uint32_t>(hash) & mask, static_cast<std::uint32_t>(hash >> 20) & ~mask};
  }

  template <class Record>
  [[nodiscard]] Record* record(std::uint32_t index) const {
    return reinterpret_cast<Record*>(records) + index;
  }

  /// The record in the slot where a search for `hash` starts, whatever its key; none if the slot is free.
  template <class Record>
  [[nodiscard]] Record* first_candidate(std::uint64_t hash) const {
    const std::size_t number = slots[hash & mask] & mask;
    if (number == 0) return nullptr;
    return reinterpret_cast<Record*>(records) + (number - 1);
  }

  /// Calls `found` with the record of `key`. If there is none, it adds the one that `make` returns, which must fit.
  /// Returns the record's index.
  template <class Record>
  [[gnu::always_inline]] std::uint32_t upsert(const decltype(Record::key)& key, Probe probe, auto found, auto make) {
    for (std::uint32_t at = probe.slot;; at = (at + 1) & mask) {
      const std::uint32_t index = (slots[at] ^ probe.tag) - 1;
      if (index < mask && key_equal(record<Record>(index)->key, key)) [[likely]] {
        found(*record<Record>(index));
        return index;
      }
      if (slots[at] != 0) continue;
      auto* const added = ::new (record<Record>(size)) Record(make());
      if (copies_keys) {
        keep_strings(added->key);
        keep_strings(added->value);
      }
      slots[at] = probe.tag | (size + 1);
      return size++;
    }
  }

  /// Copies the strings that `tree` points at into the table.
  template <class T>
  void keep_strings(T& tree) const {
    if constexpr (has_strings<T>) {
      const std::size_t bytes = string_bytes(tree);
      if (strings->room.size() < bytes) strings->make_room(bytes);
      own_strings(tree, strings->room.strings);
    }
  }
};

}  // namespace octad::detail
