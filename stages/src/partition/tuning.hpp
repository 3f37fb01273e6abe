// The partition stage's tuning constants. `./run bench sum-10m` shows their effect.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

/// Helping the later stages keeps a more urgent call waiting. While there is one, map puts helping off until there are
/// this many unpartitioned blocks for each worker.
inline constexpr std::size_t outranked_backlog_per_worker = 32;
/// This many keys of each of so many latest blocks are compared with earlier ones, to see whether they drift. The
/// very latest may come from a worker that was held up.
inline constexpr std::size_t drift_samples = 128;
inline constexpr std::size_t drift_blocks = 4;
/// Map fills open blocks once this many blocks have shown the buckets' sizes. The forecast's error then adds little to
/// that of chance.
inline constexpr std::size_t forecast_blocks = 4;
/// An open block is full once the records that found no room add up to one part in this many of its size.
inline constexpr std::size_t excess_block_fraction = 12;
/// A full open block is given up if more than one part in this many of it is still free.
inline constexpr std::size_t unused_block_fraction = 5;
/// An open block is also closed once this many times its size has bypassed it.
inline constexpr std::size_t max_missed_blocks = 4;

}  // namespace octad::detail::tuning
