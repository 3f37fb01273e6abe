// Tuning constants that several stages share. `./run bench sum-10m sum-zipf` shows their effect.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

// Batches and blocks.

/// Pairs are emitted into a batch of this size. It stays in L1, and is flushed while the next input is prefetched.
inline constexpr std::size_t batch_bytes = 4 * KiB;
/// Map stops emitting and helps the later stages once there are this many unpartitioned blocks for each worker.
inline constexpr std::size_t backlog_per_worker = 2;
/// A hash table pays for itself if it folds at least this many pairs into each entry.
inline constexpr std::size_t min_reduction = 2;
/// A worker holds up to about this many copies of a record, so a job of long records takes fewer workers.
inline constexpr std::size_t long_record_copies = 12;
/// Up to this many workers each have buffers of the full size. More get smaller ones, down to these sizes for a block,
/// an early table, an early table of skewed keys, and a half that a file is read into.
inline constexpr std::size_t workers_with_whole_buffers = 8;
inline constexpr std::size_t min_shared_block_bytes = 512 * KiB;
inline constexpr std::size_t min_shared_table_bytes = 4 * MiB;
inline constexpr std::size_t min_shared_skewed_bytes = 512 * KiB;
inline constexpr std::size_t min_shared_read_bytes = 256 * KiB;
/// Spilled blocks are at most this large, since larger ones would make long units.
inline constexpr std::size_t max_spill_block_bytes = 16 * MiB;

// Buckets.

/// More buckets than this make a block's slices too short for the hardware prefetcher.
inline constexpr std::size_t max_buckets = 1024;
/// With at most this many buckets, the cache line being filled in each one stays in L1. A job that folds its buckets
/// takes no more until they are twice their usual size, since only their distinct keys need the cache.
inline constexpr std::size_t quickly_filled_buckets = 256;
/// A job that asks for more partitions than this still gets only this many buckets. Its other partitions stay
/// empty, or share the buckets if they are its own.
inline constexpr std::size_t max_chosen_buckets = 4096;
/// Less than this is grouped sooner than another worker can take it over.
inline constexpr std::size_t min_shared_bytes = 16 * KiB;
/// A bucket holds at least this many records. A range's splitter is a copy of a record, which is costly if records
/// are long.
inline constexpr std::size_t min_bucket_records = 8;
/// A bucket that is this many times the mean holds a hot key, and is folded by several units.
inline constexpr std::size_t hot_bucket_factor = 4;
/// A bucket is partitioned again, rather than cut and merged, if it has more than this many runs.
inline constexpr std::size_t max_merged_bucket_runs = 2;
/// That takes a copy of the bucket, which may have one part in this many of the worker's share of the memory.
inline constexpr std::size_t second_level_memory_fraction = 16;
/// A sample shows that keys hardly repeat if it has none twice, where two records for each key would give this many.
inline constexpr double expected_twins = 6;
/// This many samples choose each range on disk or on another rank. They are many, since a range that comes out too
/// large costs another pass through the disk.
inline constexpr std::size_t spill_oversampling = 64;
/// A wave gives its memory back in this many steps as its buckets are finished, so that their results can reuse it.
inline constexpr std::size_t wave_release_steps = 32;

}  // namespace octad::detail::tuning
