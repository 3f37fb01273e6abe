#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/feed_spec.hpp>

#include "cluster/communicator.hpp"

namespace octad::detail {

/// Returns a measure of a shared feed's size, on which all ranks must agree. It is 0 for a feed that is not shared.
std::uint64_t shared_size_of(const FeedSpec& feed);

/// Narrows a shared feed to this rank's share. Every rank must call it.
void take_share(Communicator& communicator, FeedSpec& feed, std::size_t memory);

}  // namespace octad::detail
