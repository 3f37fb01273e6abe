#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <octad/detail/feed_spec.hpp>
#include <vector>

#include "device/device_streams.hpp"
#include "device/offload_estimator.hpp"
#include "input/feed.hpp"
#include "job/block_sink.hpp"
#include "job/job_context.hpp"
#include "map/map_output.hpp"
#include "result/collector.hpp"
#include "runtime/engine.hpp"

namespace octad::detail {

/// Stage 1: runs the job's `map` over its feeds. A unit's index is a mapper, of a worker or of a device's stream; all
/// take from the same feeds, each when it is ready for more. Once the mappers have ended, one more unit for each worker
/// that took part drains that worker's output.
class MapStage final : public Stage {
 public:
  MapStage(JobContext& context, std::vector<FeedSpec> feeds, Engine& engine, BlockSink& next, Collector& collector);

  void start();
  void interrupt();
  void execute(std::uint32_t index, Unit& unit) override;

  [[nodiscard]] std::uint64_t pairs() const { return pairs_; }
  /// Where the input was mapped.
  [[nodiscard]] Backend backend() const;

 private:
  struct alignas(cache_line) Mapper {
    std::size_t feed = 0;
    bool mapped = false;
    std::vector<UnitId> units;  // For a trace.
  };

  MapOutput& output_of(const Unit& unit);
  void run_mapper(std::uint32_t index, Unit& unit);
  void run_stream(std::uint32_t index, Unit& unit);
  void open_streams(Unit& unit);
  bool take_input(std::uint32_t index, MapSink& sink, Unit& unit);
  void go_on(std::uint32_t index, const Unit& unit);
  void end_mapper(Unit& unit);
  void end_mappers(Unit& unit);
  void drain(std::uint32_t worker, Unit& unit);

  JobContext& context_;
  BlockSink& next_;
  BlockSink* shuffle_;  // None if the pairs are the result.
  Collector& collector_;
  std::vector<std::unique_ptr<Feed>> feeds_;
  std::vector<Mapper> mappers_;
  std::uint32_t first_stream_;  // Its mapper, which first opens them all.
  DeviceStreams streams_;
  OffloadEstimator estimator_;                       // Of mapper 0.
  std::vector<std::unique_ptr<MapOutput>> outputs_;  // Of each slot.
  std::atomic<std::size_t> unfinished_ = 0;          // Mappers, then drains.
  UnitId mappers_end_ = 0;
  std::vector<UnitId> drains_;
  std::atomic<std::uint64_t> pairs_ = 0;
};

}  // namespace octad::detail
