#pragma once

#include "algorithms/distinct_sketch.hpp"
#include "job/block.hpp"
#include "job/classifier.hpp"
#include "job/job_config.hpp"
#include "job/workspace.hpp"

namespace octad::detail {

/// Partitions a block: copies its records to one page, ordered by bucket, and within each bucket as they came. If the
/// classifier sketches, the keys are added to `sketch`.
Block sort_by_bucket(const Slices& slices, const Classifier& classifier, DistinctSketch& sketch,
                     const JobConfig& config, Workspace& workspace, Unit& unit);

}  // namespace octad::detail
