#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/feed_spec.hpp>

#include "cluster/communicator.hpp"

namespace octad::detail {

/// What all ranks must agree on; 0 for a rank's own feed.
std::uint64_t shared_size_of(const FeedSpec& feed);

/// Narrows a shared feed to this rank's part. Every rank calls it.
void take_share(Communicator& communicator, FeedSpec& feed, std::size_t memory);

}  // namespace octad::detail
