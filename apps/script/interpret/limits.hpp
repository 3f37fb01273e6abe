// The interpreter's limits and tuning constants.
#pragma once

#include <cstddef>

namespace octad::script::limits {

/// The largest width or precision in a format.
inline constexpr int field_width = 1'000'000;
/// Beyond this number, a double cannot tell neighbouring whole numbers apart.
inline constexpr double exact_whole = 0x1p53;
/// The most iterations of a parfor. Compiled code packs the numbers of an iteration and a check into one double.
inline constexpr double iterations = 0x1p38;

/// A matrix of this size or more gets huge pages of its own, which the system clears on the worker that first touches
/// them.
inline constexpr std::size_t mapped_bytes = std::size_t{2} << 20;
/// One call of BLAS computes a square tile of a product, with this side. Packing its operands then takes only a few
/// percent of the time.
inline constexpr std::size_t product_tile = 512;
/// A long curve is cut into at most this many bins, and only the extremes of each bin are drawn.
inline constexpr std::size_t plot_bins = 2000;

}  // namespace octad::script::limits
