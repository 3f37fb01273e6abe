// The tuning constants of stream graphs. `octad-microbench stream` shows their effect.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

/// One execution may move this many items through all its channels together. Computing the layout takes some tens of
/// bytes for each item.
inline constexpr std::size_t max_graph_items = 32 * MiB;
/// Each execution repeats the start-up, so it gets more steady states until the start-up is at most this share of its
/// work.
inline constexpr double max_start_up_share = 0.125;

// The CPU.

/// A pass gets more steady states until the average filter handles this many items, which hides the cost of calling it,
/// or until the pass reaches the size below, beyond which it might leave L1. Longer passes prefetch in bursts that
/// stall.
inline constexpr std::size_t items_per_filter_call = 80;
inline constexpr std::size_t graph_pass_bytes = 12 * KiB;
/// Workers hand a stateful filter to each other once in every pass, so a graph that has one uses longer passes.
inline constexpr std::size_t stateful_pass_bytes = 96 * KiB;
/// A prefetch between two steps covers about this many bytes or more. A shorter one's loop would cost more than a small
/// filter does.
inline constexpr std::size_t min_graph_prefetch_bytes = 256;
/// If the buffers of `vector_lanes` executions would exceed this size, the executions run one at a time.
inline constexpr std::size_t max_interleaved_bytes = 8 * MiB;

// Devices. These constants are judgements: none has been tuned on a GPU.

/// CUDA gives a block this much shared memory without being asked. A graph uses more only if one execution needs it.
inline constexpr std::size_t graph_shared_bytes = 48 * KiB;
/// By default a block runs up to this many executions. Each thread of a warp then has its own execution, and all run
/// the same filter.
inline constexpr unsigned graph_warp_threads = 32;
/// An execution gets more steady states until it moves this many items, which pays for its barriers, provided that the
/// number of executions below still fits in a block.
inline constexpr std::size_t min_execution_items = 64;
inline constexpr unsigned min_block_executions = 8;
/// This many compute threads in a block hide the latency of shared memory, and this many memory threads hide that of a
/// round's transfers.
inline constexpr unsigned max_compute_threads = 256;
inline constexpr unsigned max_memory_threads = 128;

}  // namespace octad::detail::tuning
