// Reads a column of plain decimals in vector code. Scalar code is slow, as each digit depends on the one before.
#pragma once

#include <array>
#include <cstdint>

#include "formats/csv/columns.hpp"

namespace octad::apps {

/// What is left to do for a cell. From 0 up, it has so many decimal places, and only its digits have been read.
enum class Remaining : std::int64_t { nothing = -1, everything = -2 };
using RemainingColumn = std::array<Remaining, RowBatch::most>;

/// Reads the cells that are an optional minus, up to 18 digits, and at most one `point`. Those of up to 9 digits on
/// each side get their units in the usual scale. Returns whether that holds for all.
bool scan_decimals(const ColumnView& cells, char point, NumberColumn& numbers, RemainingColumn& remaining);

}  // namespace octad::apps
