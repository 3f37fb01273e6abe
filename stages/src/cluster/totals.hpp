#pragma once

#include <octad/result.hpp>

#include "cluster/communicator.hpp"
#include "support/clock.hpp"

namespace octad::detail {

/// Turns the statistics of this rank's part of a job into those of the whole, but for its `partitions`.
void combine_stats(Communicator& communicator, ResultData& result, Duration took);

}  // namespace octad::detail
