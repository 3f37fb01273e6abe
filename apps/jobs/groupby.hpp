#pragma once

#include <octad/octad.hpp>

#include "groupby/pairs.hpp"
#include "groupby/query.hpp"
#include "table/tables.hpp"

namespace octad::apps {

/// Run with `.sorted`.
template <std::size_t width>
struct GroupBy {
  using Key = std::string_view;
  using Value = Totals<width>;

  void map(const Chunk& chunk, auto& emit) const {
    const bool escapes = needs_escapes(chunk.bytes);
    std::string joined;
    std::string detail_key;
    tables->for_each_record(chunk, [&](const Record& record) {
      const auto emit_detail = [&](const Detail& detail, std::int64_t units, std::string_view text = {}) {
        detail.append_to(detail_key.assign(group_of(record, escapes, joined)));
        Value totals;
        if constexpr (width != 0) totals.summaries[0] = Summary::of(units);
        emit(detail_key += text, totals);
      };
      Value totals;
      for (std::size_t measure = 0; measure < query->numeric.size(); ++measure) {
        const std::optional<Number> number = record.number(query->numeric[measure].column);
        if (!number) continue;
        const bool is_usual = measure < width && number->scale == Number::usual_scale;
        if (is_usual) totals.summaries[measure] = Summary::of(number->units);
        if (!is_usual) emit_detail({Detail::Kind::numbers, measure, *number}, number->units);
        if (query->numeric[measure].needs_values) emit_detail({Detail::Kind::value, measure, *number}, 0);
        if (query->numeric[measure].needs_squares) {
          const __int128_t square = __int128_t{number->units} * number->units;
          emit_detail({Detail::Kind::low_squares, measure, *number}, static_cast<std::int64_t>(square & INT64_MAX));
          // Negated, since the square of the least integer has 2^63 there.
          if (square >> 63 != 0)
            emit_detail({Detail::Kind::high_squares, measure, *number}, static_cast<std::int64_t>(-(square >> 63)));
        }
      }
      for (std::size_t measure = 0; measure < query->counted.size(); ++measure) {
        const std::string cell(record.text(query->counted[measure].column));
        if (!cell.empty()) emit_detail({Detail::Kind::text, measure}, 0, cell);
      }
      emit(group_of(record, escapes, joined), totals);
    });
  }

  static Value combine(Value a, const Value& b) {
    a.rows += b.rows;
    for (std::size_t measure = 0; measure != width; ++measure) a.summaries[measure] += b.summaries[measure];
    return a;
  }

  [[gnu::always_inline]] Key group_of(const Record& record, bool escapes, std::string& joined) const {
    if (query->keys.size() == 1 && !escapes) return record.text(query->keys[0]);
    joined.clear();
    for (const std::size_t column : query->keys) {
      escapes ? append_escaped(joined, record.text(column)) : void(joined += record.text(column));
      joined += '\0';
    }
    return {joined.data(), joined.size() - 1};
  }

  const Query* query;
  Tables* tables;
};

}  // namespace octad::apps
