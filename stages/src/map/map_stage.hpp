#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <octad/detail/feed_spec.hpp>
#include <vector>

#include "input/feed.hpp"
#include "job/block_sink.hpp"
#include "job/job_config.hpp"
#include "job/job_counters.hpp"
#include "map/device_mappers.hpp"
#include "map/map_output.hpp"
#include "os/control_thread.hpp"

namespace octad::detail {

/// Stage 1: runs the job's `map` over its feeds.
///
/// There is a mapper for each worker, and for each device stream. A mapper is one unit that maps an input range and
/// then makes itself ready again, until the feeds run out. Once all mappers have ended, one more unit for each worker
/// that took part drains a `MapOutput`, its own worker's if it can. The last units fold the `Leftovers`, if there are
/// any.
class MapStage final : public Stage {
 public:
  /// `devices` is null for a job that runs only on the CPU.
  MapStage(Job& job, const JobConfig& config, JobCounters& counters, std::vector<FeedSpec> feeds,
           const std::shared_ptr<ControlThread>& control, DeviceMappers* devices, BlockSink& next);

  void start();
  void interrupt();
  /// `index` is a mapper or, just past the last of those, a drain, and past that, a part of the leftovers.
  void execute(std::uint32_t index, Unit& unit) override;

  [[nodiscard]] PairCounts pairs() const { return {pairs_, pairs_ - pairs_in_order_}; }
  /// Where the input was mapped.
  [[nodiscard]] Backend backend() const;

 private:
  struct alignas(cache_line) Mapper {
    std::size_t feed = 0;  // The one that it takes from.
    bool mapped = false;   // Whether it has had any input.
    Milestones units;
  };

  MapOutput& output_of(const Unit& unit);
  void run_mapper(std::uint32_t index, Unit& unit);
  void run_stream(std::uint32_t index, Unit& unit);
  void open_streams(Unit& unit);
  bool take_input(std::uint32_t index, MapSink& sink, Unit& unit);
  void go_on(std::uint32_t index, const Unit& unit);
  void end_mapper(Unit& unit);
  void end_mappers(Unit& unit);
  void drain(Unit& unit);
  void fold_leftovers(std::uint32_t part, Unit& unit);
  /// Returns whether this was the last unit of its step, and if so, joins them all.
  bool end_unit(std::size_t number, const Unit& unit);
  void close(Unit& unit);

  Job& job_;
  const JobConfig& config_;
  JobCounters& counters_;
  DeviceMappers* devices_;
  BlockSink& next_;
  std::vector<std::unique_ptr<Feed>> feeds_;
  std::vector<Mapper> mappers_;
  std::uint32_t first_stream_;                       // The first stream's mapper, which begins by opening all streams.
  std::vector<std::unique_ptr<MapOutput>> outputs_;  // By slot.
  std::vector<std::atomic<bool>> undrained_;         // By slot.
  Leftovers leftovers_;
  std::atomic<std::size_t> unfinished_ = 0;  // Counts the units of the current step: mappers, drains or folds.
  Milestone last_step_{};
  std::vector<Milestone> step_units_;
  std::atomic<std::uint64_t> pairs_ = 0;
  std::atomic<std::uint64_t> pairs_in_order_ = 0;
};

}  // namespace octad::detail
