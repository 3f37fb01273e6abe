// One column of a batch of rows: as text, and as numbers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "formats/csv/number.hpp"
#include "formats/csv/row.hpp"

namespace octad::apps {

/// So many bytes may be read before a cell of a column, and after it.
inline constexpr std::size_t cell_padding = 32;

/// The cells of a column where they lie in the text.
struct ColumnView {
  /// Whether the row's cells cannot be taken as they stand, or from between two quotes. They then seem empty.
  [[nodiscard]] bool is_odd(std::size_t row) const { return ends[row] == nullptr; }

  [[nodiscard, gnu::always_inline]] std::string_view operator[](std::size_t row) const {
    if (is_odd(row)) [[unlikely]] {
      return {text, text};
    }
    const char* const first = text + (ends[row][cell] + 1U);
    const char* last = text + ends[row][cell + 1];
    if (may_end_row && *last == '\n') {
      while (last[-1] == '\r') --last;
    }
    const std::size_t quotes{quote >= 0 && static_cast<unsigned char>(*first) == quote};
    return {first + quotes, last - quotes};
  }

  const char* text;
  const std::uint32_t* const* ends;  ///< For each row, as in `Row`.
  std::size_t rows;
  std::size_t cell;
  int quote;  ///< -1 if there is none.
  bool may_end_row;
};

using TextColumn = std::array<std::string_view, RowBatch::most>;

struct NumberColumn {
  std::array<std::int64_t, RowBatch::most> units;
  std::array<std::uint16_t, RowBatch::most> scales;  ///< They are only set if not all are the usual one.
  bool is_usual = true;
};

}  // namespace octad::apps
