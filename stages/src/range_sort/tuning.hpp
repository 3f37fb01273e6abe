// The tuning constants of `octad::sort`. `./run bench sort-u64 sort-rows sort-repeated sort-ordered` shows their
// effect.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

/// This many places show whether a range is likely to be in order.
inline constexpr std::size_t order_samples = 32;
/// Merging stragglers back beats sorting the range if they are at most one of this many elements.
inline constexpr std::size_t elements_per_straggler = 12;
/// vqsort is given at most this many integers. It cannot be interrupted, and takes some milliseconds for so many.
inline constexpr std::size_t max_vector_sort_items = 512 * KiB;
/// The median of a sample of this size leaves a quick-sort's halves within a few percent of each other.
inline constexpr std::size_t pivot_sample = 512;
/// A range is sorted in one pass if its sample has no more keys than this, and each comes so many times on average.
inline constexpr std::size_t max_few_keys = 2048;
inline constexpr std::size_t few_key_repeats = 4;
/// The sample sort moves a range in blocks of this size. Half the size takes 6% longer, and twice the size only takes
/// more memory.
inline constexpr std::size_t sort_block_bytes = 1024;
/// Only so many workers move blocks that their open blocks take one part in this many of the range's size.
inline constexpr std::size_t open_block_fraction = 2;
/// Each step along a chain of blocks waits for memory, so a worker follows this many chains at once.
inline constexpr std::size_t permuted_chains = 4;

}  // namespace octad::detail::tuning
