// The tuning constants of the input. `./run bench wordcount count` shows their effect.
#pragma once

#include <chrono>
#include <cstddef>

#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail::tuning {

using namespace std::chrono_literals;

/// A map unit of a file or pipe aims at this length. It is longer than other units, since it also costs a system call
/// and a wake-up of the control thread.
inline constexpr Duration source_unit_time = 2ms;
/// A read that takes longer than this for each byte has waited for a disk or a network.
inline constexpr Duration cached_byte_time = 1ns;
/// A read of a file is made again by a worker whose own read began this much later, and has ended.
inline constexpr Duration overdue_read_time = 200us;
/// A mapper that finds input to spare wakes this many others.
inline constexpr std::size_t mappers_woken_together = 8;
/// Sources that overlap take at most one in this many of the descriptors that the process may have.
inline constexpr std::size_t descriptors_per_open_source = 16;
/// Only the first of them is read while they hold more than one part in this many of the job's memory bound.
inline constexpr std::size_t overlap_memory_fraction = 8;
/// A map unit takes at most this much of a text in memory.
inline constexpr std::size_t max_unit_text = 256 * KiB;
/// The first read of a source is this short, so that a few slow lines still reach every worker.
inline constexpr std::size_t min_read_bytes = 8;
/// An input record may be this long whatever the memory bound, or an eighth of the bound if that is more.
inline constexpr std::size_t min_record_limit = 4 * MiB;

}  // namespace octad::detail::tuning
