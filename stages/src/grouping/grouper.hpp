#pragma once

#include <cstddef>

#include "grouping/router.hpp"
#include "job/job_context.hpp"
#include "partition/partition_stage.hpp"
#include "result/collector.hpp"

namespace octad::detail {

/// The stages that group records in memory: partition → router → either route. They can be used once.
struct Grouper {
  Grouper(JobContext& context, Collector& collector, std::size_t least_held)
      : router(context, collector), partition(context, router, least_held) {}

  Router router;
  PartitionStage partition;
};

}  // namespace octad::detail
