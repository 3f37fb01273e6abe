// The tuning constants of device streams. They are judgements: none has been tuned on a GPU.
#pragma once

#include <chrono>
#include <cstddef>

#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail::tuning {

using namespace std::chrono_literals;

/// A job has at most this many streams on all its devices together.
inline constexpr unsigned max_streams = 64;
/// A launch may take this many times as long as the quickest one. Where one item is slow, many take no longer than that
/// until they fill the device.
inline constexpr int launch_time_over_quickest = 4;
/// A stream needs this many times its arena's size: for its table, sort arrays and buffers, and to leave half of the
/// device free.
inline constexpr std::size_t device_bytes_per_arena_byte = 12;
/// A shared arena grows this many times at once, or half as much if the device has no room for that.
inline constexpr std::size_t arena_growth = 4;
/// The device must have this many times the new size free: for the table, the arrays that sort it, and the result.
inline constexpr std::size_t free_bytes_per_grown_byte = 5;
/// A table of slots is taken to be full when a search passes this many of them, as it soon does once 80% are in use.
inline constexpr std::size_t most_slot_probes = 128;
/// A batch of input that needs no copy has at most this many items.
inline constexpr std::size_t max_direct_items = std::size_t{1} << 30;
/// A warp takes at most this much of the arena at a time, and all warps together at most an eighth of it.
inline constexpr std::size_t max_warp_block_bytes = 4 * KiB;
/// The control thread asks this often whether a device has reached an event.
inline constexpr Duration event_poll_time = 50us;
/// After a long wait it pauses for one part in this many of the wait so far, since polling at the full rate takes a
/// fifth of a core.
inline constexpr int event_poll_fraction = 16;
/// `Backend::automatic` times the mapping and the staging of this many input ranges before it decides.
inline constexpr std::size_t estimator_samples = 5;

}  // namespace octad::detail::tuning
