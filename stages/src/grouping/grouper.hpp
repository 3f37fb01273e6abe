#pragma once

#include <cstddef>

#include "collector.hpp"
#include "grouping/router.hpp"
#include "job_context.hpp"
#include "partition_stage.hpp"

namespace octad::detail {

/// The stages that group records in memory: partition → router → either route. They can be used once.
struct Grouper {
  Grouper(JobContext& context, Collector& collector, std::size_t least_held)
      : router(context, collector), partition(context, router, least_held) {}

  Router router;
  PartitionStage partition;
};

}  // namespace octad::detail
