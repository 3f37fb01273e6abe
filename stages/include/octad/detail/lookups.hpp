// Looks many rows up in a table. A large table costs two cache misses a row, for the slots and for the record that they
// name, so each is fetched for a window of rows before any is needed.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <octad/detail/emitter.hpp>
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

}  // namespace octad::detail
