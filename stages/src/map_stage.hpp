#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <octad/detail/feed_spec.hpp>
#include <vector>

#include "collector.hpp"
#include "control_thread.hpp"
#include "input/feed.hpp"
#include "job_context.hpp"
#include "map_output.hpp"
#include "partition_stage.hpp"

namespace octad::detail {

/// Stage 1: runs the job's `map` over its feeds. A unit's index is a lane; once the lanes have ended, one more unit
/// for each worker that took part drains that worker's output.
class MapStage final : public Stage {
 public:
  /// With no `partition` stage, the pairs are the result.
  MapStage(JobContext& context, std::vector<FeedSpec> feeds, const std::shared_ptr<ControlThread>& control,
           PartitionStage* partition, Collector& collector);

  void start();
  void interrupt();
  void execute(std::uint32_t index, Unit& unit) override;

  [[nodiscard]] std::uint64_t pairs() const { return pairs_; }

 private:
  struct alignas(cache_line) Lane {
    std::size_t feed = 0;
    std::vector<UnitId> units;  // For a trace.
  };

  void run_lane(std::uint32_t index, Unit& unit);
  void end_lanes(Unit& unit);
  void drain(std::uint32_t worker, Unit& unit);

  JobContext& context_;
  PartitionStage* partition_;
  Collector& collector_;
  std::vector<std::unique_ptr<Feed>> feeds_;
  std::vector<Lane> lanes_;
  std::vector<std::unique_ptr<MapOutput>> outputs_;  // Of each worker.
  std::atomic<std::size_t> unfinished_;              // Lanes, then drains.
  UnitId lanes_end_ = 0;
  std::vector<UnitId> drains_;
  std::atomic<std::uint64_t> pairs_ = 0;
};

}  // namespace octad::detail
