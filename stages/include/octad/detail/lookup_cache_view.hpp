// The typed side of an early table's lookup cache. The compiled `LookupCache` owns the memory and keeps it up to date.
#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/job_traits.hpp>
#include <type_traits>

namespace octad::detail {

/// A direct-mapped array that takes `emit` from a key straight to its record in the table, with no tag and no probing.
/// Keys may share an entry, which then serves one of them, while the others go through the batch. With it, a sum of
/// 1,000 keys takes a third as long.
struct LookupCacheView {
  using Entry = std::uint16_t;  ///< The index of a record. An unused one leads to the first, which always exists.

  Entry* entries = nullptr;  ///< Null while the cache would not pay.
  std::byte* records = nullptr;
  std::uint64_t multiplier = 0;  ///< An odd random number, which hashes the keys.
  unsigned shift = 0;

  /// Returns the record of `key`, or null if the key is new or has lost its entry to another.
  template <class Job>
  [[nodiscard, gnu::always_inline]] RecordOf<Job>* follow(const Job& job, const Stored<KeyOfJob<Job>>& key) const {
    auto* const record = reinterpret_cast<RecordOf<Job>*>(records) + entry_of(job, key);
    return key_equal(record->key, key) ? record : nullptr;
  }

  /// Gives entries to the records from `first` to `last`. An earlier record keeps its entry, since frequent keys come
  /// early.
  template <class Job>
  void add(const Job& job, std::size_t first, std::size_t last) const {
    const auto* const all = reinterpret_cast<const RecordOf<Job>*>(records);
    for (std::size_t index = first; index != last; ++index) {
      Entry& entry = entry_of(job, all[index].key);
      entry = entry != 0 ? entry : static_cast<Entry>(index);
    }
    entry_of(job, all[0].key) = 0;
  }

 private:
  template <class Key>
  [[nodiscard, gnu::always_inline]] Entry& entry_of([[maybe_unused]] const auto& job, const Key& key) const {
    if constexpr (Scalar<Key> && !std::is_floating_point_v<Key>) {
      return entries[static_cast<std::uint64_t>(key) * multiplier >> shift];
    } else {
      return entries[hash_of(job, key, multiplier) >> shift];
    }
  }
};

}  // namespace octad::detail
