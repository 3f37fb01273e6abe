// The scheduler's tuning constants. `./run bench units launch small-sum fib wavefront` shows their effect.
#pragma once

#include <chrono>
#include <cstddef>

#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail::tuning {

using namespace std::chrono_literals;

/// A map or loop unit aims at this length: long enough to hide its overhead, and short enough to pre-empt.
inline constexpr Duration unit_time = 250us;
/// A unit that is shorter than this costs more to hand out than sharing it can gain.
inline constexpr Duration trivial_unit_time = 4us;
/// The most items in a unit. It bounds the unit that meets expensive items after a long run of cheap ones.
inline constexpr std::size_t max_unit_items = 64 * KiB;
/// Work is cut into at least this many units for each worker, so that the workers finish together.
inline constexpr std::size_t units_per_worker = 8;
/// A job's first worker has the job to itself for this long. Sharing a job of 1,000 items took two or three times as
/// long.
inline constexpr Duration head_start = 40us;
/// How long a worker stays with a call while another call of the same priority waits.
inline constexpr Duration time_slice = 1ms;
/// While units are short, a worker runs up to this many between two looks at the clock.
inline constexpr unsigned max_untimed_units = 64;
/// An idle thread watches for work this long before it sleeps: about the cost of a few wake-ups.
inline constexpr Duration spin_time = 100us;
/// A spinning thread offers its CPU to other threads after this many turns, which is every few microseconds.
inline constexpr unsigned spins_per_yield = 128;
/// A worker that finds no stage of a pipeline ready spins this many turns, a few microseconds, before it leaves.
inline constexpr unsigned pipeline_patience = 128;
/// A worker that is woken and finds work to spare wakes this many more, so that all wake in logarithmic time. The calls
/// for so many take about as long as one worker takes to wake.
inline constexpr unsigned wake_fan_out = 8;
/// A nested loop of at most this many indices takes them one by one: timing them would cost more than it could save.
inline constexpr std::size_t untimed_loop = 16;
/// A stolen fork of at most this many units makes do with the shares that need no allocation.
inline constexpr std::size_t short_fork = 256;
/// A worker has at most this many forks open. A thread's usual stack of 8 MiB has no room for more.
inline constexpr std::size_t max_forks = 16 * KiB;
/// A worker that waits for a task runs the most urgent of this many of its prerequisites at a time.
inline constexpr std::size_t prerequisite_window = 64;
/// Other handlers start once one has waited this long, so that a short loop or job inside a handler interleaves
/// nothing.
inline constexpr Duration handler_pause = 100ms;
/// A handler whose wait is over goes on after this long, even if another is still running.
inline constexpr Duration handler_patience = 1s;

}  // namespace octad::detail::tuning
