// A job has at most about a thousand buckets, so those of a large job outgrow the cache. The unit that comes to such a
// bucket on the sort route partitions it once more, which takes half as long as merging its runs. The hash route does
// not: its tables are prefetched, and for up to 16 GB of pairs, a second level cost more than it saved.
#pragma once

#include <cstddef>
#include <memory>

#include "job/job_config.hpp"
#include "job/wave.hpp"
#include "job/workspace.hpp"

namespace octad::detail {

/// Whether one unit may take on a whole bucket of this size. One with a hot key is better shared among many.
bool can_partition_again(const Wave& wave, std::size_t bytes, const JobConfig& config);

/// Returns a wave of cache-sized buckets that hold a copy of the records, by ranges of keys.
std::shared_ptr<Wave> partition_again(BucketSlices slices, std::size_t bytes, const JobConfig& config,
                                      Workspace& workspace, Unit& unit);

}  // namespace octad::detail
