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
#include <octad/detail/window.hpp>
#include <span>

namespace octad::detail {

/// A bit for each row of a window. Whether a key is in a table cannot be predicted, so nothing branches on it.
using RowSet = std::uint64_t;
inline constexpr std::size_t window_rows = std::numeric_limits<RowSet>::digits;

[[gnu::always_inline]] inline void for_each_row_in(RowSet rows, auto visit) {
  for (; rows != 0; rows &= rows - 1) visit(static_cast<std::size_t>(std::countr_zero(rows)));
}

/// Fetches the four rows from `first` on of the next batch. Spread between the lookups, that costs next to nothing.
template <class Record>
[[gnu::always_inline]] inline void fetch_upcoming(const std::byte* upcoming, std::size_t first) {
  for (std::size_t at = 0; at < window_lanes * sizeof(Record); at += max_row_alignment)
    prefetch(upcoming, first * sizeof(Record) + at);
}

/// Calls `known(row, index)` for the rows whose records it finds at the first try, and `other(row, probe, vacancy)` for
/// the rest, which may add records. The rows of one key keep their order.
template <class Record>
[[gnu::always_inline]] inline void look_up(const auto& job, const Table& table, std::span<const Record> all,
                                           const std::byte* upcoming, auto known, auto other) {
  Window<window_rows> window;
  for (std::size_t first = 0; first < all.size(); first += window_rows) {
    const std::span rows = all.subspan(first, std::min(all.size() - first, window_rows));
    for (std::size_t row = 0; row != rows.size(); ++row)
      window.aim(table, row, hash_of(job, rows[row].key, table.seed));
    window.pad(rows.size());
    RowSet tagged = 0;
    for (std::size_t row = 0; row < rows.size(); row += window_lanes) {
      fetch_upcoming<Record>(upcoming, first + row);
      tagged |= RowSet{window.inspect<Record>(table, row)} << row;
    }
    const RowSet present = ~RowSet{0} >> (window_rows - rows.size());
    RowSet others = present & ~tagged;
    for_each_row_in(
        present & tagged, [&](std::size_t row) __attribute__((always_inline)) {
          if (key_equal(table.record<Record>(window.candidate(row))->key, rows[row].key)) [[likely]] {
            return known(rows[row], window.candidate(row));
          }
          others |= RowSet{1} << row;  // It only shares a tag.
        });
    for_each_row_in(
        others, [&](std::size_t row)
                    __attribute__((always_inline)) { other(rows[row], window.probe(row), window.vacancy(row)); });
  }
}

/// How many rows each step of `look_up_known` is ahead of the next.
inline constexpr std::size_t prefetch_lead = 24;

/// The same, where few keys are new, the table has a record, and there are at least two leads of rows. It can branch on
/// each row, so its three steps share a loop, and the cache misses come evenly instead of in bursts. A sum of 100,000
/// keys takes a tenth to a fifth less.
template <class Record>
[[gnu::always_inline]] inline void look_up_known(const auto& job, const Table& table, std::span<const Record> rows,
                                                 const std::byte* upcoming, auto known, auto other) {
  Window<Kernels::max_batch> window;
  std::array<std::uint16_t, Kernels::max_batch> others;
  std::size_t other_count = 0;
  const auto aim = [&](std::size_t row) __attribute__((always_inline)) {
    window.aim(table, row, hash_of(job, rows[row].key, table.seed));
  };
  const auto inspect = [&](std::size_t first) __attribute__((always_inline)) {
    fetch_upcoming<Record>(upcoming, first);
    window.inspect<Record>(table, first);
  };
  const auto settle = [&](std::size_t row) __attribute__((always_inline)) {
    if (key_equal(table.record<Record>(window.candidate(row))->key, rows[row].key)) [[likely]] {
      return known(rows[row], window.candidate(row));
    }
    others[other_count++] = static_cast<std::uint16_t>(row);
  };

  constexpr std::size_t lead = prefetch_lead;
  for (std::size_t row = 0; row != 2 * lead; ++row) aim(row);
  for (std::size_t row = 0; row != lead; row += window_lanes) inspect(row);
  const std::size_t overlapped = (rows.size() - 2 * lead) / window_lanes * window_lanes;
  for (std::size_t row = 0; row != overlapped; row += window_lanes) {
    for (std::size_t lane = 0; lane != window_lanes; ++lane) aim(row + 2 * lead + lane);
    inspect(row + lead);
    for (std::size_t lane = 0; lane != window_lanes; ++lane) settle(row + lane);
  }
  for (std::size_t row = overlapped + 2 * lead; row != rows.size(); ++row) aim(row);
  window.pad(rows.size());
  for (std::size_t row = overlapped + lead; row < rows.size(); row += window_lanes) inspect(row);
  for (std::size_t row = overlapped; row != rows.size(); ++row) settle(row);
  for (const std::size_t row : std::span(others).first(other_count))
    other(rows[row], window.probe(row), window.vacancy(row));
}

}  // namespace octad::detail
