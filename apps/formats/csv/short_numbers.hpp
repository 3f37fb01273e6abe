// Reads a column of short decimals in vector code. Scalar code is slow, as each digit depends on the one before.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>

#include "formats/csv/number.hpp"
#include "formats/csv/row.hpp"

namespace octad::apps {

/// One number for each row of a batch, in units of `Number::usual_scale`.
using ShortNumbers = std::array<std::int64_t, RowBatch::most>;

/// Stands for a cell that is left to `read_number`.
inline constexpr std::int64_t not_short = std::numeric_limits<std::int64_t>::min();

/// Reads the cells that have up to 8 characters after an optional minus: digits, and at most one decimal mark.
void read_short_numbers(const RowBatch& rows, std::size_t cell, Commas commas, ShortNumbers& numbers);

}  // namespace octad::apps
