// One column of a batch of rows: as text, and as numbers.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

#include "formats/csv/number.hpp"
#include "formats/csv/row.hpp"

namespace octad::apps {

/// So many bytes may be read before a cell of a `TextColumn`, and after it.
inline constexpr std::size_t cell_padding = 32;

using TextColumn = std::array<std::string_view, RowBatch::most>;

struct NumberColumn {
  std::array<std::int64_t, RowBatch::most> units;
  std::array<std::uint16_t, RowBatch::most> scales;  ///< They are only set if not all are the usual one.
  bool is_usual = true;
};

}  // namespace octad::apps
