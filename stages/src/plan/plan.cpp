#include "plan/plan.hpp"

#include <algorithm>
#include <octad/error.hpp>
#include <string>
#include <utility>

#include "plan/grouping_stages.hpp"
#include "spill/mapped_result_file.hpp"

namespace octad::detail {
namespace {

RunOptions for_feeds(RunOptions options, const std::vector<FeedSpec>& feeds) {
  if (std::ranges::none_of(feeds, is_on_device)) return options;
  if (options.backend != Backend::automatic && options.backend != Backend::cuda)
    throw Error("input that is on a GPU can be mapped only there, so the back end must be cuda or automatic");
  options.backend = Backend::cuda;
  return options;
}

}  // namespace

Plan::Plan(Job& job, Engine& engine, const Kernels& kernels, std::vector<FeedSpec> feeds, const RunOptions& options,
           PieceConsumer consumer, JobCounters& counters, const Network* network)
    : job_(job),
      config_(job, kernels, for_feeds(options, feeds), engine.tuning()),
      counters_(counters),
      workspaces_(config_),
      folder_{engine.tmpdir(), *engine.control(), counters},
      collector_(
          job, config_, counters.progress, [this] { return std::make_shared<MappedResultFile>(folder_); },
          std::move(consumer)),
      reducer_(config_, workspaces_, collector_),
      spill_(
          job, config_, workspaces_, folder_, [this](auto for_round) { return make_grouper(for_round); }, reducer_,
          collector_),
      switch_(config_, workspaces_, folder_, make_grouper({.partitions = options.partitions}), reducer_, spill_),
      exchange_(network != nullptr ? std::make_unique<Exchange>(job, config_, counters, switch_, *network) : nullptr),
      map_only_(config_, workspaces_, collector_, shuffle()),
      devices_(DeviceStreams::for_job(job, config_, counters.progress, engine, feeds,
                                      {after_map(), exchange_ ? nullptr : &reducer_})),
      map_(job, config_, counters, std::move(feeds), engine.control(), devices_.get(), after_map()) {
  const Backend backend = config_.options.backend;
  engine.require(backend);
  if (is_device(backend) && !devices_) {
    throw Error(backend == Backend::cuda ? "cannot run on cuda: this job has no CUDA kernels"
                                         : "cannot run on opencl: this job has no OpenCL kernels");
  }
  if (config_.shape.partitions && options.partitions > Classifier::max_own_partitions) {
    throw Error("a job with its own `partition` can have at most " + std::to_string(Classifier::max_own_partitions) +
                " partitions");
  }
  map_.start();
}

std::unique_ptr<Grouper> Plan::make_grouper(PartitionStage::Options options) {
  return std::make_unique<GroupingStages>(job_, config_, counters_.progress, workspaces_, reducer_, collector_,
                                          options);
}

BlockSink& Plan::shuffle() { return exchange_ ? static_cast<BlockSink&>(*exchange_) : switch_; }

BlockSink& Plan::after_map() { return config_.shuffles() ? shuffle() : map_only_; }

void Plan::move_to(ResultData& result) {
  collector_.move_to(result);
  result.owned_records = counters_.owned_records;
  Stats& stats = result.stats;
  stats.workers = config_.width;
  stats.backend = map_.backend();
  stats.pairs = map_.pairs().all;
  stats.grouping =
      config_.options.grouping != Grouping::automatic ? config_.options.grouping : switch_.grouping(map_.pairs());
  stats.spilled_bytes = counters_.spilled_bytes;
  stats.peak_bytes = job_.budget()->peak();
  job_.recorder().summarise(stats);
  result.trace = job_.recorder().take_trace();
}

}  // namespace octad::detail
