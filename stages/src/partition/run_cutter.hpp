#pragma once

#include <vector>

#include "job/block.hpp"
#include "job/classifier.hpp"
#include "job/workspace.hpp"

namespace octad::detail {

/// Partitions a run by searching it for the bounds of the classifier's ranges. Its records stay where they are, unless
/// they are in reverse order.
std::vector<RunSlice> cut_by_bucket(Chain run, const Classifier& classifier, const JobConfig& config,
                                    Workspace& workspace, Unit& unit);

}  // namespace octad::detail
