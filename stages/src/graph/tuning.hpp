// The tuning constants of stream graphs, with their reasons.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

/// Of all channels together, in one execution. Laying them out takes some tens of bytes for each.
inline constexpr std::size_t max_graph_items = 32 * MiB;
/// Each execution repeats the start-up, so it takes steady states until that is no more than this share of its work.
inline constexpr double max_start_up_share = 0.125;

// The CPU.

/// A pass takes steady states until each filter has this many items to hide its call, or until more might leave L1.
/// Longer passes prefetch in bursts that stall.
inline constexpr std::size_t items_per_filter_call = 80;
inline constexpr std::size_t graph_pass_bytes = 12 * KiB;
/// With state, workers take turns once a pass, so passes are longer.
inline constexpr std::size_t stateful_pass_bytes = 96 * KiB;
/// A prefetch between two steps is of about this much or more, or its loop would cost more than a small filter does.
inline constexpr std::size_t min_graph_prefetch_bytes = 256;
/// Executions whose buffers would be larger side by side run one at a time.
inline constexpr std::size_t max_interleaved_bytes = 8 * MiB;

// Devices. These are judgements: none has been tuned on hardware.

/// All that CUDA gives a block unasked. More is used only if one execution needs it.
inline constexpr std::size_t graph_shared_bytes = 48 * KiB;
/// The threads of a warp then each have an execution, and all run the same filter.
inline constexpr unsigned graph_warp_threads = 32;
/// An execution takes steady states until it moves this many items for its barriers, but leaves room for so many
/// others.
inline constexpr std::size_t min_execution_items = 64;
inline constexpr unsigned min_block_executions = 8;
/// Enough to hide the latency of shared memory, and of a round's transfers.
inline constexpr unsigned max_compute_threads = 256;
inline constexpr unsigned max_memory_threads = 128;

}  // namespace octad::detail::tuning
