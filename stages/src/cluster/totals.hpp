#pragma once

#include <octad/result.hpp>

#include "cluster/communicator.hpp"
#include "support/clock.hpp"

namespace octad::detail {

/// Replaces the statistics of this rank's part of a job by those of the whole cluster, except for `partitions`.
void combine_stats(Communicator& communicator, ResultData& result, Duration took);

}  // namespace octad::detail
