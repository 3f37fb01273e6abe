// The two jobs of `groupby`, which map the rows of tables to the pairs that jobs/groupby/pairs.hpp describes. Run them
// with `.sorted`.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <octad/octad.hpp>
#include <optional>
#include <tuple>
#include <utility>

#include "jobs/groupby/pair_maker.hpp"
#include "jobs/groupby/pairs.hpp"
#include "jobs/groupby/query.hpp"
#include "jobs/groupby/runs.hpp"
#include "jobs/input/tables.hpp"

namespace octad::apps {

/// One row's number in each lane.
template <std::size_t width>
using Units = std::array<std::int64_t, width>;

/// Calls `visit(key, units)` for each pair of a chunk. `section_of(rows)` says which section the next rows are in.
template <std::size_t width>
[[gnu::always_inline]] inline void for_each_pair(const Chunk& chunk, const Query& query, Tables& tables,
                                                 auto section_of, auto visit) {
  TableChunk table(tables, chunk);
  PairMaker maker(query, width, chunk.bytes);
  while (DataScanner* const rows = table.next()) {
    const std::uint32_t section = section_of(rows->size());
    for (std::size_t part = 0; part != maker.parts(); ++part) {
      const PairBatch pairs = maker.make(*rows, part, section);
      for (std::size_t row = 0; row != pairs.size; ++row)
        visit(PaddedView(pairs.keys[row]), pairs.units_at(row, std::make_index_sequence<width>{}));
    }
  }
}

/// Folds each group's numbers into totals.
template <class Lane, std::size_t width>
struct GroupBy {
  using Key = std::string_view;
  using Value = Totals<Lane, width>;

  void map(const Chunk& chunk, auto& emit) const {
    for_each_pair<width>(
        chunk, *query, *tables, [](std::size_t /*rows*/) { return 0U; },
        [&emit](PaddedView key, const Units<width>& units) __attribute__((always_inline)) { emit(key, widen(units)); });
  }

  static Value combine(Value a, const Value& b) {
    a.rows += b.rows;
    for (std::size_t lane = 0; lane != width; ++lane) a.lanes[lane] += b.lanes[lane];
    return a;
  }

  // Turns one row's totals back into its numbers, which take less room. `widen` is the inverse.
  static std::optional<Units<width>> narrow(const Value& totals) {
    Units<width> units{};
    for (std::size_t lane = 0; lane != width; ++lane) units[lane] = static_cast<std::int64_t>(totals.lanes[lane].low);
    return totals.rows == 1 ? std::optional(units) : std::nullopt;
  }

  // The result is one expression, because g++ builds a named total on the stack, and then stalls as it copies it.
  [[gnu::always_inline]] static Value widen(const Units<width>& units) {
    return std::apply([](auto... numbers) { return Value{{Lane::of(numbers)...}, 1}; }, units);
  }

  const Query* query;
  Tables* tables;
};

/// Keeps each group's numbers, as a median needs, in sorted runs.
template <std::size_t width>
struct GroupValues {
  using Key = std::string_view;
  using Value = Units<width>;
  using Output = RunValue;

  void map(const Chunk& chunk, auto& emit) const {
    const auto section_of = [this](std::size_t rows) {
      return static_cast<std::uint32_t>(rows_so_far->fetch_add(rows, std::memory_order_relaxed) / section_rows);
    };
    for_each_pair<width>(
        chunk, *query, *tables,
        section_of, [&emit](std::string_view key, const Value& units) __attribute__((always_inline)) {
          emit(key, units);
        });
  }

  void reduce(std::string_view key, std::span<const Value> rows, auto& out) const {
    const Tag tag = Tag::read(key.substr(group_in(key, query->keys.size()).size()));
    const std::size_t first = tag.part * width;
    if (first >= query->numeric.size()) return out(RunValue{});  // A distinct cell.
    runs.for_each_run({rows.front().data(), rows.size() * width}, width, std::min(width, query->numeric.size() - first),
                      tag, [&](const RunValue& run) { out(run); });
  }

  const Query* query;
  Tables* tables;
  RunMaker runs;
  std::uint64_t section_rows;
  std::atomic<std::uint64_t>* rows_so_far;
};

}  // namespace octad::apps
