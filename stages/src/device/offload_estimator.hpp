#pragma once

#include <octad/detail/device/program.hpp>
#include <vector>

#include "input/map_sink.hpp"
#include "job/job_config.hpp"
#include "job/job_counters.hpp"
#include "support/clock.hpp"

namespace octad::detail {

/// Decides whether devices should join a job under `Backend::automatic`. The job starts on the CPU. Once it is seen to
/// be long, a few of one mapper's input ranges are also staged, only to time that. Devices join if staging takes far
/// less time than mapping.
class OffloadEstimator final : MapSink, BatchWriter {
 public:
  OffloadEstimator(const JobConfig& config, const Progress& progress, const DeviceProgram& program)
      : config_(config),
        progress_(progress),
        program_(program),
        is_undecided_(config.options.backend == Backend::automatic) {}

  /// Returns the sink for the mapper's next input range: `worker` itself, or this estimator, which times it.
  MapSink& watch(MapSink& worker);
  /// Whether the timings call for devices. It returns true once at most.
  bool should_join();

 private:
  void map(std::size_t feed, std::uint64_t position, const InputRange& range, Unit& unit) override;
  DoubleBuffer* local_store() override { return worker_->local_store(); }
  std::byte* extend(std::size_t bytes) override { return staged_.scratch<std::byte>(memory_, bytes).data(); }
  [[nodiscard]] bool job_is_long() const;

  const JobConfig& config_;
  const Progress& progress_;
  const DeviceProgram& program_;
  bool is_undecided_;
  Instant start_{};
  MapSink* worker_ = nullptr;
  Memory memory_;
  Buffer staged_;
  std::vector<double> gains_;
};

}  // namespace octad::detail
