// The runtime's tuning constants. The sizes that depend on the machine are in buffer_sizes.hpp.
#pragma once

#include <chrono>
#include <cstddef>

#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail::tuning {

using namespace std::chrono_literals;

/// Reading how much memory is available takes longer than a small job, so the answer is kept this long.
inline constexpr Duration memory_poll_time = 100ms;
/// A job's default memory bound is at least this, however little memory is available.
inline constexpr std::size_t min_default_memory = 8 * MiB;
/// A process may take this much beside its job's bound: for its code, its stacks, and buffers that are in flight.
inline constexpr std::size_t memory_beside_bound = 32 * MiB;
/// A job has up to this many streams on a device, since one worker cannot fill pinned memory as fast as the bus empties
/// it. This is a judgement, and has not been tuned on a GPU.
inline constexpr unsigned streams_per_device = 4;

}  // namespace octad::detail::tuning
