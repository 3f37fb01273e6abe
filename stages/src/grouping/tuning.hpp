// The router's tuning constants. `octad-microbench compare` and `./run bench groupby-2m` show their effect.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

/// For sorted output, hashing and then sorting the keys beats sorting the records once there are this many for each
/// key.
inline constexpr double max_sorted_fan_in = 1.25;
/// Buckets are folded before the input ends once they hold this many records for each distinct key.
inline constexpr std::size_t fold_reduction = 4;
/// Records of a cache line or more are folded sooner, since a fold costs by the record and fresh pages by the byte.
inline constexpr std::size_t wide_fold_reduction = 2;
/// The forecast of the buckets' sizes takes in this many of a wave's first blocks, and then two for each time that
/// every worker has made one.
inline constexpr std::size_t fully_sampled_blocks = 8;
/// Grouping a bucket by hash takes this much scratch memory for each record, for labels, sort entries and slots.
inline constexpr std::size_t scratch_bytes_per_record = 48;
/// It also takes this many copies of the bucket's bytes.
inline constexpr std::size_t scratch_copies = 3;

}  // namespace octad::detail::tuning
