// The map stage's tuning constants. `./run bench sum-100 sum-5k sum-100k sum-zipf` shows their effect.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

// The batch.

/// A batch of wide records grows to hold this many, up to the size below, since each batch costs some calls and a
/// reading of the clock.
inline constexpr std::size_t batch_records = 112;
inline constexpr std::size_t max_batch_bytes = 12 * KiB;

// The early table.

/// An early table is first judged when it has reached one part in this many of its full size.
inline constexpr std::size_t trial_fraction = 16;
/// If fewer than one key in this many has repeated by then, evenly drawn keys will not reach `min_reduction`.
inline constexpr std::size_t most_keys_per_repeat = 40;
/// After a table has failed, it is bypassed by this many times as many pairs as it had keys. Each further failure
/// doubles the factor, up to the maximum.
inline constexpr std::size_t min_rest = 16;
inline constexpr std::size_t max_rest = 64;
/// Keys count as skewed only if the share of pairs that miss the table lies between these. With fewer misses, new keys
/// cost little.
inline constexpr double min_skewed_misses = 0.25;
inline constexpr double max_skewed_misses = 0.65;
/// Doubling the table lowers that share by less than this if keys are skewed, and by more if they are evenly drawn.
inline constexpr double skewed_miss_change = 0.1;

// The lookup cache.

/// With this many entries for each key, one pair in thirty misses the lookup cache. More entries lose as much to the
/// CPU's caches as they gain.
inline constexpr std::size_t cache_entries_per_key = 16;
inline constexpr std::size_t min_cache_entries = 8 * KiB;
inline constexpr std::size_t max_cache_entries = 256 * KiB;
/// The lookup cache takes up to one part in this many of the early table's memory, on top of it.
inline constexpr std::size_t cache_table_fraction = 4;
/// A prefetched batch is quicker than the lookup cache if the cache would have fewer entries for each key than this,
/// if the table is larger, or if new keys come more often.
inline constexpr std::size_t min_cache_entries_per_key = 4;
inline constexpr std::size_t max_cached_table_bytes = 1536 * KiB;
inline constexpr std::size_t min_pairs_per_new_key = 8;
/// The lookup cache gets a new multiplier only after this many collisions for each key, by when they have cost several
/// times as much as rebuilding it does.
inline constexpr std::size_t judged_collisions_per_key = 2;

}  // namespace octad::detail::tuning
