#pragma once

#include <memory>
#include <octad/detail/feed_spec.hpp>
#include <octad/result.hpp>
#include <vector>

#include "collector.hpp"
#include "engine.hpp"
#include "job_context.hpp"
#include "map_stage.hpp"
#include "shuffle.hpp"

namespace octad::detail {

/// A job's stages, linked: map → shuffle → collector. It holds all intermediate data.
class Plan {
 public:
  Plan(Job& job, Engine& engine, const Kernels& kernels, std::vector<FeedSpec> feeds, const RunOptions& options,
       PieceConsumer consumer, Progress& progress);

  void interrupt() { map_.interrupt(); }
  /// After the last unit of a job that succeeded.
  void move_to(ResultData& result);

 private:
  [[nodiscard]] bool shuffles() const;

  JobContext context_;
  Collector collector_;
  Shuffle shuffle_;
  MapStage map_;
};

}  // namespace octad::detail
