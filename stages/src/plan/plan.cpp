#include "plan/plan.hpp"

#include <octad/error.hpp>
#include <string>
#include <utility>

namespace octad::detail {

Plan::Plan(Job& job, Engine& engine, const Kernels& kernels, std::vector<FeedSpec> feeds, const RunOptions& options,
           PieceConsumer consumer, Progress& progress, const Network* network)
    : context_(job, kernels, options, engine, progress),
      collector_(context_, std::move(consumer)),
      shuffle_(context_, collector_),
      exchange_(network != nullptr ? std::make_unique<Exchange>(context_, shuffle_, *network) : nullptr),
      map_(context_, std::move(feeds), engine, exchange_ ? static_cast<BlockSink&>(*exchange_) : shuffle_, collector_) {
  engine.require(options.backend);
  if (is_device(options.backend) && context_.device_programs.empty()) {
    throw Error(options.backend == Backend::cuda ? "cannot run on cuda: this job has no CUDA kernels"
                                                 : "cannot run on opencl: this job has no OpenCL kernels");
  }
  if (context_.shape.partitions && options.partitions > Classifier::max_own_partitions) {
    throw Error("a job with its own `partition` can have at most " + std::to_string(Classifier::max_own_partitions) +
                " partitions");
  }
  map_.start();
}

void Plan::move_to(ResultData& result) {
  collector_.move_to(result);
  result.owned_records = context_.owned_records;
  Stats& stats = result.stats;
  stats.workers = context_.job.width();
  stats.backend = map_.backend();
  stats.pairs = map_.pairs();
  stats.grouping =
      context_.options.grouping != Grouping::automatic ? context_.options.grouping : shuffle_.grouping(stats.pairs);
  stats.spilled_bytes = context_.spilled_bytes;
  stats.peak_bytes = context_.job.budget()->peak();
  context_.job.recorder().summarise(stats);
  result.trace = context_.job.recorder().take_trace();
}

}  // namespace octad::detail
