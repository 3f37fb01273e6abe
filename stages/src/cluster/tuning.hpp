// The tuning constants of clusters. `octad-sum-on-ranks` shows their effect.
#pragma once

#include <chrono>
#include <cstddef>

#include "support/arithmetic.hpp"
#include "support/clock.hpp"

namespace octad::detail::tuning {

using namespace std::chrono_literals;

/// A rank that waits for the network polls it after half the time since a transfer last moved, within these bounds.
/// Some transports move a message only while both ends poll.
inline constexpr Duration min_network_pause = 50us;
inline constexpr Duration max_network_pause = 250us;
/// While the network keeps up with map it is polled this rarely, since each poll interrupts a worker.
inline constexpr Duration relaxed_network_pause = 2ms;
/// Messages that wait to leave take up to one part in this many of a job's memory bound, and so do those that have
/// arrived.
inline constexpr std::size_t outbox_fraction = 16;
/// The ranks' samples have this many records in all, which brings a few ranks' shares within some percent of each
/// other.
inline constexpr std::size_t cluster_sample = 4096;
/// A result is gathered in pieces of about this size, so that they are copied in cache.
inline constexpr std::size_t gathered_piece_bytes = 256 * KiB;
/// Files that are cut between the ranks are all open at once. So if there are more than four for each rank, within
/// these bounds, the ranks take whole files instead.
inline constexpr std::size_t min_cut_sources = 32;
inline constexpr std::size_t max_cut_sources = 256;
/// To cut a file, each unit scans as much as this many blocks hold, `scan_bytes` at a time.
inline constexpr std::size_t blocks_per_scan = 4;
inline constexpr std::size_t scan_bytes = 128 * KiB;
/// The start of a record is guessed from this many bytes.
inline constexpr std::size_t guess_bytes = 4 * KiB;

}  // namespace octad::detail::tuning
