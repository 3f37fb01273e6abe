// The tuning constants of chains and copies. `./run bench sum-10m` shows their effect.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

/// The pages of a chain grow between these sizes, so that a short chain wastes little.
inline constexpr std::size_t min_page_bytes = 1 * KiB;
inline constexpr std::size_t max_page_bytes = 256 * KiB;
/// A kernel takes this many bytes of records at a time, while the next such piece is being prefetched.
inline constexpr std::size_t piece_bytes = 2 * KiB;

}  // namespace octad::detail::tuning
