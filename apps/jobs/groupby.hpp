#pragma once

#include <algorithm>
#include <array>
#include <octad/octad.hpp>
#include <optional>
#include <tuple>

#include "jobs/groupby/keys.hpp"
#include "jobs/groupby/pairs.hpp"
#include "jobs/groupby/query.hpp"
#include "jobs/input/tables.hpp"

namespace octad::apps {

/// Maps the rows of tables to the pairs that jobs/groupby/pairs.hpp describes. Run it with `.sorted`.
template <std::size_t width>
struct GroupBy {
  using Key = std::string_view;
  using Value = Totals<width>;
  using Units = std::array<std::int64_t, width>;

  void map(const Chunk& chunk, auto& emit) const {
    Keys keys{query->keys, needs_escapes(chunk.bytes)};
    std::array<std::size_t, width> columns{};
    for (std::size_t measure = 0; measure != width; ++measure) columns[measure] = query->numeric[measure].column;
    const bool needs_details = query->numeric.size() > width || !query->counted.empty() ||
                               std::ranges::any_of(query->numeric, &Query::Measure::needs_details);
    const bool is_plain = keys.are_cells() && !needs_details;
    tables->for_each_data_row(
        chunk, columns, [&](const DataRow& row, const Units& units) { emit_any_row(row, units, keys, emit); },
        is_plain ? std::optional(query->keys.front()) : std::nullopt,
        [&emit](std::string_view key, const Units& units) __attribute__((always_inline)) {
          emit(key, std::apply([](auto... numbers) { return Value{1, {Summary::of(numbers)...}}; }, units));
        });
  }

  void emit_any_row(const DataRow& row, const Units& units, Keys& keys, auto& emit) const {
    Value totals;
    for (std::size_t measure = 0; measure != width; ++measure) {
      const Query::Measure& wanted = query->numeric[measure];
      const std::optional<Number> number =
          units[measure] != not_short ? Number{units[measure]} : row.number(wanted.column);
      if (!number) continue;
      const bool is_usual = number->scale == Number::usual_scale;
      if (is_usual) totals.summaries[measure] = Summary::of(number->units);
      if (!is_usual || wanted.needs_details()) emit_details(row, keys, measure, *number, emit);
    }
    emit_other_columns(row, keys, emit);
    emit(keys.group_of(row), totals);
  }

  void emit_other_columns(const DataRow& row, Keys& keys, auto& emit) const {
    for (std::size_t measure = width; measure < query->numeric.size(); ++measure) {
      if (const auto number = row.number(query->numeric[measure].column))
        emit_details(row, keys, measure, *number, emit);
    }
    for (std::size_t measure = 0; measure < query->counted.size(); ++measure) {
      std::string& key = keys.detail_of(row, {Detail::Kind::text, measure});
      if (const std::string_view cell = row.text(query->counted[measure].column); !cell.empty())
        emit(key += cell, Value{});
    }
  }

  [[gnu::noinline]] void emit_details(const DataRow& row, Keys& keys, std::size_t measure, Number number,
                                      auto& emit) const {
    const auto emit_one = [&](Detail::Kind kind, __int128_t units) {
      Value totals;
      if constexpr (width != 0) totals.summaries[0] = Summary::of(static_cast<std::int64_t>(units));
      emit(keys.detail_of(row, {kind, measure, number}), totals);
    };
    if (measure >= width || number.scale != Number::usual_scale) emit_one(Detail::Kind::numbers, number.units);
    if (query->numeric[measure].needs_values) emit_one(Detail::Kind::value, 0);
    if (!query->numeric[measure].needs_squares) return;
    const __int128_t square = __int128_t{number.units} * number.units;
    emit_one(Detail::Kind::low_squares, square & INT64_MAX);
    if (square >> 63 != 0) emit_one(Detail::Kind::high_squares, -(square >> 63));
  }

  static Value combine(Value a, const Value& b) {
    a.rows += b.rows;
    for (std::size_t measure = 0; measure != width; ++measure) a.summaries[measure] += b.summaries[measure];
    return a;
  }

  // Turns one row's totals back into its numbers, which take a fifth of the room. `widen` is the inverse.
  static std::optional<Units> narrow(const Value& totals) {
    Units units{};
    bool is_plain = totals.rows == 1;
    for (std::size_t measure = 0; measure != width; ++measure) {
      const Summary& summary = totals.summaries[measure];
      units[measure] = summary.most;
      is_plain &= (summary.count == 0) == (summary.most == Summary{}.most);
    }
    return is_plain ? std::optional(units) : std::nullopt;
  }

  // The result is one expression, because g++ builds a named total on the stack, and then stalls as it copies it.
  static Value widen(const Units& units) {
    const auto summary_of = [](std::int64_t number) {
      return number == Summary{}.most ? Summary{} : Summary::of(number);
    };
    return std::apply([&](auto... numbers) { return Value{1, {summary_of(numbers)...}}; }, units);
  }

  const Query* query;
  Tables* tables;
};

}  // namespace octad::apps
