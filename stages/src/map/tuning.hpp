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

/// A step that has not paid on a batch is tried again after this many. Each further failure doubles that, up to the
/// most.
inline constexpr std::size_t min_resting_batches = 8;
inline constexpr std::size_t max_resting_batches = 1024;

// Runs. `./run bench sum-ordered` and `octad-microbench compare input-order=sorted,nearly,clustered` show these.

/// Combining neighbours pays if it saves one record in this many.
inline constexpr std::size_t records_per_folded_neighbour = 4;
/// It leaves a table little to gain if only one record in this many remains.
inline constexpr std::size_t strong_fold = 8;
/// Once keys fill more batches than this, the lookup cache is the quicker way to combine them.
inline constexpr std::size_t most_single_batches = 6;
/// A batch may begin with this many stragglers. Random keys are then given up after about eight.
inline constexpr std::size_t batch_stragglers = 4;
/// A worker stops looking for runs once so many have ended in disorder.
inline constexpr std::size_t most_broken_runs = 2;
/// A run shorter than one part in this many of a block is not worth its bookkeeping.
inline constexpr std::size_t least_run_fraction = 256;

// Dense arrays. `./run bench sum-dense` shows these.

/// `emit` folds straight into an array of up to this many times the private cache.
inline constexpr std::size_t direct_array_caches = 2;
/// A larger array is made if it has at most this many keys for each pair that the worker expects.
inline constexpr std::size_t array_keys_per_pair = 2;
/// Beyond this size, a worker's array misses the caches so often that partitioning is quicker.
inline constexpr std::size_t max_dense_bytes = 48 * MiB;
/// The workers' arrays may take one part in this many of the memory bound, and so may their deferred rows.
inline constexpr std::size_t held_memory_fraction = 6;
/// One unit merges about this much of the arrays, or folds this much of the rows.
inline constexpr std::size_t final_fold_bytes = 1 * MiB;

// Rows. `./run bench sketch-10k sketch-100k` shows these.

/// Deferred rows are kept in this many buckets, or fewer if the memory is small. With more, writing them misses L1.
inline constexpr std::size_t row_buckets = 64;
/// A full table is worth probing if it has the key of one row in this many.
inline constexpr std::size_t rows_per_hit = 3;
/// Rows are folded before map ends if that leaves one part in this many of their bytes.
inline constexpr std::size_t row_fold_reduction = 2;
/// The totals stay with the worker while they take one part in this many of what its rows may.
inline constexpr std::size_t kept_totals_fraction = 4;

// The early table.

/// An early table is judged when it has one part in this many of the keys for which it would pay, and at least so many.
inline constexpr std::size_t trial_fraction = 16;
inline constexpr std::size_t min_trial_keys = 256;
/// It pays only if the worker has this many pairs for each key, since each key is then partitioned all the same.
inline constexpr std::size_t min_pairs_per_key = 3;
/// One batch in this many probes a resting table. So many hits are needed to tell whether its keys come again.
inline constexpr std::size_t batches_per_probe = 16;
inline constexpr std::size_t min_telling_hits = 64;
/// After a table has failed, it is bypassed by this many times as many pairs as it had keys. Each further failure
/// doubles the factor, up to the maximum.
inline constexpr std::size_t min_rest = 32;
inline constexpr std::size_t max_rest = 128;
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
/// or if new keys come more often.
inline constexpr std::size_t min_cache_entries_per_key = 4;
inline constexpr std::size_t min_pairs_per_new_key = 8;
/// The loop over records this narrow is so short that the CPU overlaps its misses. So their table and lookup cache may
/// take this much, whatever the private cache.
inline constexpr std::size_t narrow_record_bytes = 16;
inline constexpr std::size_t max_cached_narrow_bytes = 2 * MiB;
/// Fewer pairs than this cannot tell how often new keys come.
inline constexpr std::size_t min_judged_pairs = 16;
/// The lookup cache gets a new multiplier only after this many collisions for each key, by when they have cost several
/// times as much as rebuilding it does.
inline constexpr std::size_t judged_collisions_per_key = 2;

}  // namespace octad::detail::tuning
