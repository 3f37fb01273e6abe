#pragma once

#include <memory>
#include <octad/detail/feed_spec.hpp>
#include <octad/result.hpp>
#include <vector>

#include "cluster/exchange.hpp"
#include "device/device_streams.hpp"
#include "job/job_config.hpp"
#include "job/job_counters.hpp"
#include "job/workspace.hpp"
#include "map/map_stage.hpp"
#include "reduce/reducer.hpp"
#include "result/collector.hpp"
#include "result/map_only_sink.hpp"
#include "runtime/engine.hpp"
#include "spill/spill_stage.hpp"
#include "spill/spill_switch.hpp"

namespace octad::detail {

/// Makes a job's stages and links them. It holds all intermediate data.
///
///     map → exchange, on a cluster → spill switch ┬──────────────────────┬→ `GroupingStages` → reducer → collector
///                                                 └→ disk → spill stage ─┘
///
/// A job that does not shuffle goes from map to the collector, through the `MapOnlySink`.
class Plan {
 public:
  /// `network` is null unless the job is one rank's part of a job on a cluster.
  Plan(Job& job, Engine& engine, const Kernels& kernels, std::vector<FeedSpec> feeds, const RunOptions& options,
       PieceConsumer consumer, JobCounters& counters, const Network* network);

  void interrupt() { map_.interrupt(); }
  /// Only a job with a network has one.
  Exchange& exchange() { return *exchange_; }
  /// Fills in the result and its statistics, after the last unit of a job that succeeded.
  void move_to(ResultData& result);

 private:
  std::unique_ptr<Grouper> make_grouper(PartitionStage::Options options);
  BlockSink& shuffle();
  BlockSink& after_map();

  Job& job_;
  const JobConfig config_;
  JobCounters& counters_;
  Workspaces workspaces_;
  const TempFolder folder_;

  // Each stage comes after those that it feeds.
  Collector collector_;
  Reducer reducer_;
  SpillStage spill_;
  SpillSwitch switch_;
  std::unique_ptr<Exchange> exchange_;
  MapOnlySink map_only_;
  std::unique_ptr<DeviceStreams> devices_;
  MapStage map_;
};

}  // namespace octad::detail
