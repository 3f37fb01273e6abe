#pragma once

#include <memory>
#include <octad/detail/feed_spec.hpp>
#include <octad/result.hpp>
#include <vector>

#include "cluster/exchange.hpp"
#include "job/job_context.hpp"
#include "map/map_stage.hpp"
#include "result/collector.hpp"
#include "runtime/engine.hpp"
#include "spill/spill_switch.hpp"

namespace octad::detail {

/// A job's stages, linked: map → (between ranks, exchange →) shuffle → collector. It holds all intermediate data.
class Plan {
 public:
  Plan(Job& job, Engine& engine, const Kernels& kernels, std::vector<FeedSpec> feeds, const RunOptions& options,
       PieceConsumer consumer, Progress& progress, const Network* network);

  void interrupt() { map_.interrupt(); }
  /// Of a job with a network.
  Exchange& exchange() { return *exchange_; }
  /// After the last unit of a job that succeeded.
  void move_to(ResultData& result);

 private:
  JobContext context_;
  Collector collector_;
  SpillSwitch shuffle_;
  std::unique_ptr<Exchange> exchange_;
  MapStage map_;
};

}  // namespace octad::detail
