// The tuning constants of spilling. Timing `octad sort --memory 32M` on a large file shows their effect.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

// Spill partitions.

/// Even the longest records are cut into this many spill partitions. A job starts to spill while it still has room for
/// a copy of as many records, to serve as splitters.
inline constexpr std::size_t min_range_partitions = 4;
/// A spill partition has about this much or more of each spilled block. Less costs more in system calls than splitting
/// the partition again would.
inline constexpr std::size_t min_spill_slice_bytes = 4 * KiB;
inline constexpr std::size_t min_spill_partitions = 16;
/// The number of slices to read grows with the square of the input, so each should cost one system call. Therefore a
/// block's index is read this many entries at a time, and read-ahead is requested once for each so many bytes.
inline constexpr std::size_t cached_partition_starts = 8;
inline constexpr std::size_t spill_read_ahead_bytes = 32 * KiB;

// Their files.

/// After this many blocks, workers write to several files. With one file, two workers spent a sixth of their time
/// waiting for its lock.
inline constexpr std::size_t unstriped_blocks = 64;
inline constexpr std::size_t max_stripes = 4;
/// Spill partitions are divided into up to this many sections, each with a file that can be freed early. Freeing 3 GB
/// all at the end took a tenth of a job's time.
inline constexpr std::size_t max_spill_files = 8;
/// A section has at least this many partitions. A round of grouping ends with its section, and few should be cut short.
inline constexpr std::size_t min_section_partitions = 64;
/// A file is freed this much at a time, which takes some milliseconds.
inline constexpr std::size_t freed_file_step_bytes = 32 * MiB;

// A result on disk.

/// A result's file is mapped in windows that grow between these sizes.
inline constexpr std::size_t min_window_bytes = 16 * MiB;
inline constexpr std::size_t max_window_bytes = 1024 * MiB;
/// Each time a result's readers have passed this many bytes, the last few regions that they were in are evicted.
inline constexpr std::size_t resident_result_bytes = 4 * MiB;
inline constexpr std::size_t result_region_bytes = 16 * MiB;
inline constexpr std::size_t recent_result_regions = 8;
/// The kernel maps this much around a page fault, so no page of a result counts for less.
inline constexpr std::size_t fault_around_bytes = 64 * KiB;

}  // namespace octad::detail::tuning
