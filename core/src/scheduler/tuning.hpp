// The scheduler's tuning constants. `./run bench units launch small-sum` shows their effect.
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
/// An idle thread watches for work this long before it sleeps: about the cost of a few wake-ups.
inline constexpr Duration spin_time = 100us;
/// A spinning thread offers its CPU to other threads after this many turns, which is every few microseconds.
inline constexpr unsigned spins_per_yield = 128;
/// A thread tries the scheduler's lock this many times before it sleeps on it.
inline constexpr int lock_attempts = 200;
/// Each worker that joins a call wakes this many more, so that no one thread makes all the system calls.
inline constexpr std::size_t wake_fan_out = 2;

}  // namespace octad::detail::tuning
