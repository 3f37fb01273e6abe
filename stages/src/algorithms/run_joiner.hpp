#pragma once

#include <cstddef>
#include <octad/detail/record_order.hpp>
#include <optional>
#include <vector>

#include "records/chain.hpp"

namespace octad::detail {

/// Cuts sorted slices where they interleave, and returns the pieces in order. It gives up if the pieces are so short
/// that sorting their records would be quicker.
std::optional<Slices> join_runs(Slices runs, const RecordOrder& order, std::size_t record_size);

/// Arranges sorted slices in as few runs as it can without cutting any.
std::vector<Slices> chain_runs(Slices slices, const RecordOrder& order, std::size_t record_size);

}  // namespace octad::detail
