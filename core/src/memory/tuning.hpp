// The allocator's tuning constants. `./run bench sum-10m small-sum` shows their effect.
#pragma once

#include <chrono>
#include <cstddef>

#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail::tuning {

using namespace std::chrono_literals;

/// A slab is one transparent huge page.
inline constexpr std::size_t slab_bytes = 2 * MiB;
/// The first arena has this much address space for each worker, and no arena has more than the most.
inline constexpr std::size_t first_arena_bytes_per_worker = 32 * MiB;
inline constexpr std::size_t max_arena_bytes = 1024 * MiB;
/// If the process's address space is limited, an arena takes at most one part in this many of it.
inline constexpr std::size_t arenas_in_limit = 256;
/// This many workers share a cache of partly used slabs. One each would leave up to a slab idle for every worker.
inline constexpr unsigned workers_per_slab_cache = 8;
inline constexpr unsigned slab_caches = 32;
/// Huge pages stay in use while touching one takes less than this, which is about the best that a slab of small pages
/// does.
inline constexpr Duration small_pages_time = 1200us;
/// One call that maps all the small pages of a slab saves a third of their cost. But it locks the process's mappings,
/// so with more workers than this, one whose heap has to grow would always wait, and all the others behind it.
inline constexpr std::size_t max_populating_workers = 4;
/// While small pages are in use, a huge page is tried again after this many slabs.
inline constexpr unsigned slabs_per_huge_trial = 32;
/// Buffers smaller than this come from the heap, so that a tiny job never waits for a huge page to be cleared.
inline constexpr std::size_t min_slab_buffer = 64 * KiB;
/// One part in this many of a job's memory bound is left to the buffers that come from the heap.
inline constexpr std::size_t heap_fraction = 16;
/// A job near its bound has the heap trimmed whenever it has freed that part, or this much if that is more.
inline constexpr std::size_t min_heap_trim = 8 * MiB;
/// Up to this much free memory is always kept for the next job.
inline constexpr std::size_t kept_bytes = 32 * MiB;
/// Free memory beyond `kept_bytes` goes back to the system once it has lain unused for this long.
inline constexpr Duration trim_delay = 2s;
/// A larger task comes from the heap. `./run bench wavefront` shows what the pool saves the smaller ones.
inline constexpr std::size_t max_pooled_task = 1 * KiB;
/// A pool of tasks starts with a block of this size, which is from the heap, and doubles its blocks up to the most.
inline constexpr std::size_t first_task_block = 8 * KiB;
inline constexpr std::size_t max_task_block = 512 * KiB;

}  // namespace octad::detail::tuning
