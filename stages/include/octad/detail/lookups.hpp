// Looks a batch of rows up in a table. A large table costs two cache misses a row, for the slots and for the record
// that they name, so each is fetched well before it is needed.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <octad/detail/emitter.hpp>
#include <octad/detail/kernels.hpp>
#include <octad/detail/table.hpp>
#include <span>

namespace octad::detail {

/// A bit for each row of a window. Whether a key is in a table cannot be predicted, so nothing branches on it.
using RowSet = std::uint64_t;
inline constexpr std::size_t window_rows = std::numeric_limits<RowSet>::digits;

[[gnu::always_inline]] inline void for_each_row_in(RowSet rows, auto visit) {
  for (; rows != 0; rows &= rows - 1) visit(static_cast<std::size_t>(std::countr_zero(rows)));
}

/// Calls `known(row, index)` for the rows whose records it finds at the first try, and `other(row, probe)` for the
/// rest, which may add records. The rows of one key keep their order.
template <class Record>
[[gnu::always_inline]] inline void look_up(const auto& job, const Table& table, std::span<const Record> all, auto known,
                                           auto other) {
  std::array<std::uint64_t, window_rows> hashes;
  std::array<std::uint32_t, window_rows> candidates;
  for (std::size_t first = 0; first < all.size(); first += window_rows) {
    const std::span rows = all.subspan(first, std::min(all.size() - first, window_rows));
    for (std::size_t row = 0; row != rows.size(); ++row) {
      hashes[row] = hash_of(job, rows[row].key, table.seed);
      prefetch(table.slots + table.probe(hashes[row]).slot);
    }
    RowSet tagged = 0;
    for (std::size_t row = 0; row != rows.size(); ++row) {
      candidates[row] = table.candidate(table.probe(hashes[row]));
      const RowSet is_there = -RowSet{candidates[row] < table.mask};
      table.prefetch_record<Record>(candidates[row] & is_there);
      tagged = tagged >> 1 | is_there << (window_rows - 1);
    }
    const std::size_t unused = window_rows - rows.size();
    RowSet others = ~tagged >> unused;
    for_each_row_in(
        tagged >> unused, [&](std::size_t row) __attribute__((always_inline)) {
          if (key_equal(table.record<Record>(candidates[row])->key, rows[row].key)) [[likely]] {
            return known(rows[row], candidates[row]);
          }
          others |= RowSet{1} << row;  // It only shares a tag.
        });
    for_each_row_in(
        others, [&](std::size_t row) __attribute__((always_inline)) { other(rows[row], table.probe(hashes[row])); });
  }
}

/// How many rows each step of `look_up_known` is ahead of the next.
inline constexpr std::size_t prefetch_lead = 24;

/// The same, where few keys are new and `all` has at least two leads of rows. It can branch on each row, so its three
/// steps share a loop, and the cache misses come evenly instead of in bursts. A sum of 100,000 keys takes a fifth less.
template <class Record>
[[gnu::always_inline]] inline void look_up_known(const auto& job, const Table& table, std::span<const Record> all,
                                                 auto known, auto other) {
  std::array<std::uint32_t, Kernels::max_batch> slots;
  std::array<std::uint32_t, Kernels::max_batch> tags;
  std::array<std::uint32_t, Kernels::max_batch> candidates;
  std::array<std::uint16_t, Kernels::max_batch> others;
  std::size_t other_count = 0;
  const auto fetch_slots = [&](std::size_t row) __attribute__((always_inline)) {
    const Probe probe = table.probe(hash_of(job, all[row].key, table.seed));
    slots[row] = probe.slot;
    tags[row] = probe.tag;
    prefetch(table.slots + probe.slot);
  };
  const auto fetch_record = [&](std::size_t row) __attribute__((always_inline)) {
    candidates[row] = table.candidate({slots[row], tags[row]});
    table.prefetch_record<Record>(candidates[row]);
  };
  const auto settle = [&](std::size_t row) __attribute__((always_inline)) {
    const std::uint32_t index = candidates[row];
    if (index < table.mask && key_equal(table.record<Record>(index)->key, all[row].key)) [[likely]] {
      return known(all[row], index);
    }
    others[other_count++] = static_cast<std::uint16_t>(row);
  };

  constexpr std::size_t lead = prefetch_lead;
  for (std::size_t row = 0; row != 2 * lead; ++row) fetch_slots(row);
  for (std::size_t row = 0; row != lead; ++row) fetch_record(row);
  const std::size_t overlapped = all.size() - 2 * lead;
  for (std::size_t row = 0; row != overlapped; ++row) {
    fetch_slots(row + 2 * lead);
    fetch_record(row + lead);
    settle(row);
  }
  for (std::size_t row = overlapped + lead; row != all.size(); ++row) fetch_record(row);
  for (std::size_t row = overlapped; row != all.size(); ++row) settle(row);
  for (const std::size_t row : std::span(others).first(other_count)) other(all[row], Probe{slots[row], tags[row]});
}

}  // namespace octad::detail
