// Looks a batch of records up in a table. A large table costs two cache misses for each, one for the slots and one for
// the entry that they name, so both are fetched well before they are needed.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <octad/detail/job_traits.hpp>
#include <octad/detail/table.hpp>
#include <octad/detail/window.hpp>
#include <span>

namespace octad::detail {

/// A bit for each record of a window. Whether a key is in a table cannot be predicted, so nothing branches on it.
using RecordSet = std::uint64_t;
inline constexpr std::size_t window_records = std::numeric_limits<RecordSet>::digits;

[[gnu::always_inline]] inline void for_each_index_in(RecordSet records, auto visit) {
  for (; records != 0; records &= records - 1) visit(static_cast<std::size_t>(std::countr_zero(records)));
}

/// Fetches the four records from `first` on of the next batch. Spread between the lookups, that costs next to nothing.
template <class Record>
[[gnu::always_inline]] inline void fetch_upcoming(const std::byte* upcoming, std::size_t first) {
  for (std::size_t at = 0; at < window_lanes * sizeof(Record); at += max_record_alignment)
    prefetch(upcoming, first * sizeof(Record) + at);
}

/// Calls `known(record, index)` for each record whose key it finds at the first try, and `other(record, probe,
/// vacancy)` for the rest. `other` may add to the table. The records of one key keep their order. They need
/// not be the table's `Record`s, only have its keys.
template <class Record, class Row>
[[gnu::always_inline]] inline void look_up(const auto& job, const Table& table, std::span<const Row> all,
                                           const std::byte* upcoming, auto known, auto other) {
  Window<window_records> window;
  for (std::size_t first = 0; first < all.size(); first += window_records) {
    const std::span records = all.subspan(first, std::min(all.size() - first, window_records));
    for (std::size_t index = 0; index != records.size(); ++index)
      window.aim(table, index, hash_of(job, records[index].key, table.seed));
    window.pad(records.size());
    RecordSet tagged = 0;
    for (std::size_t index = 0; index < records.size(); index += window_lanes) {
      fetch_upcoming<Row>(upcoming, first + index);
      tagged |= RecordSet{window.inspect<Record>(table, index)} << index;
    }
    const RecordSet present = ~RecordSet{0} >> (window_records - records.size());
    RecordSet others = present & ~tagged;
    for_each_index_in(
        present & tagged, [&](std::size_t index) __attribute__((always_inline)) {
          if (key_equal(table.record<Record>(window.candidate(index))->key, records[index].key)) [[likely]] {
            return known(records[index], window.candidate(index));
          }
          others |= RecordSet{1} << index;  // The entry only shares its tag.
        });
    for_each_index_in(
        others, [&](std::size_t index) __attribute__((always_inline)) {
          other(records[index], window.probe(index), window.vacancy(index));
        });
  }
}

/// How many records each step of `look_up_known` is ahead of the next.
inline constexpr std::size_t prefetch_lead = 24;

/// Does what `look_up` does, for a table that is not empty and gets few new keys, and for at least two leads of
/// records. Since it can afford to branch on each record, its three steps share one loop, and the cache misses come
/// evenly instead of in bursts. That takes a tenth to a fifth off a sum of 100,000 keys.
template <class Record, class Row>
[[gnu::always_inline]] inline void look_up_known(const auto& job, const Table& table, std::span<const Row> records,
                                                 const std::byte* upcoming, auto known, auto other) {
  Window<Table::max_batch> window;
  std::array<std::uint16_t, Table::max_batch> others;
  std::size_t other_count = 0;
  const auto aim = [&](std::size_t index) __attribute__((always_inline)) {
    window.aim(table, index, hash_of(job, records[index].key, table.seed));
  };
  const auto inspect = [&](std::size_t first) __attribute__((always_inline)) {
    fetch_upcoming<Row>(upcoming, first);
    window.inspect<Record>(table, first);
  };
  const auto settle = [&](std::size_t index) __attribute__((always_inline)) {
    if (key_equal(table.record<Record>(window.candidate(index))->key, records[index].key)) [[likely]] {
      return known(records[index], window.candidate(index));
    }
    others[other_count++] = static_cast<std::uint16_t>(index);
  };

  constexpr std::size_t lead = prefetch_lead;
  for (std::size_t index = 0; index != 2 * lead; ++index) aim(index);
  for (std::size_t index = 0; index != lead; index += window_lanes) inspect(index);
  const std::size_t overlapped = (records.size() - 2 * lead) / window_lanes * window_lanes;
  for (std::size_t index = 0; index != overlapped; index += window_lanes) {
    for (std::size_t lane = 0; lane != window_lanes; ++lane) aim(index + 2 * lead + lane);
    inspect(index + lead);
    for (std::size_t lane = 0; lane != window_lanes; ++lane) settle(index + lane);
  }
  for (std::size_t index = overlapped + 2 * lead; index != records.size(); ++index) aim(index);
  window.pad(records.size());
  for (std::size_t index = overlapped + lead; index < records.size(); index += window_lanes) inspect(index);
  for (std::size_t index = overlapped; index != records.size(); ++index) settle(index);
  for (const std::size_t index : std::span(others).first(other_count))
    other(records[index], window.probe(index), window.vacancy(index));
}

}  // namespace octad::detail
