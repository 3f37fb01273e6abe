// The tuning constants of the hash table, the sorter and the splitters. `octad-microbench suite` times the first two.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

// The hash table.

/// A table has at least this many slots for each key. A key that is not in its first group of slots costs a
/// mispredicted branch.
inline constexpr std::size_t slots_per_key = 2;
/// Once only one record in this many has a new key, a branch on each record costs less than avoiding it.
inline constexpr std::size_t settled_records_per_new_key = 24;
/// An early table starts with this many slots, which spares one of a few keys from growing step by step.
inline constexpr std::size_t min_early_slots = 1024;

// The sorter.

/// Up to this many records, insertion sort beats another radix pass.
inline constexpr std::size_t insertion_records = 24;
/// Up to this many records, insertion sort beats another split by comparison.
inline constexpr std::size_t compared_insertion_records = 6;
/// A radix pass takes at most this many bits, so that its counts and write positions stay in L1.
inline constexpr unsigned max_radix_bits = 11;
/// n digits are sorted by log n bits and this many more, which leaves one random digit in twenty tied.
inline constexpr unsigned spare_radix_bits = 4;
/// If the upper radix pass uses no more than one in this many of its bins, the lower pass may be left out.
inline constexpr std::size_t sparse_bin_fraction = 16;

/// Joining runs beats sorting them if their pieces have at least this many records on average.
inline constexpr std::size_t min_joined_records = 12;
/// Failing that, merging them does, if no more than this many overlap.
inline constexpr std::size_t max_merged_runs = 8;

// The splitters.

/// This many samples for each range keep the largest range within about twice the mean.
inline constexpr std::size_t oversampling = 16;
/// The search among the splitters is guided by up to this many cells for each, so that few evenly spread splitters
/// share a cell.
inline constexpr std::size_t guide_cells_per_splitter = 4;

}  // namespace octad::detail::tuning
