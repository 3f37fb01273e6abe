// Reads a column of short decimals in vector code: one at a time, each waits for a long chain of its own steps.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "formats/csv/number.hpp"
#include "formats/csv/row.hpp"

namespace octad::apps {

/// For each row, in units of `Number::usual_scale`.
using ShortNumbers = std::array<std::int64_t, RowBatch::most>;

/// Stands for a cell that is left to `read_number`.
inline constexpr std::int64_t not_short = std::numeric_limits<std::int64_t>::min();

/// Takes cells that have, after an optional minus, up to 8 characters: digits, and at most one point.
void read_short_numbers(const RowBatch& rows, std::size_t cell, Commas commas, ShortNumbers& numbers);

}  // namespace octad::apps
