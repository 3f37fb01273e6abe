#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "device/device_job_state.hpp"
#include "device/device_stream.hpp"
#include "device/offload_estimator.hpp"
#include "device/stream_tuning.hpp"
#include "map/device_mappers.hpp"
#include "runtime/engine.hpp"

namespace octad::detail {

/// The streams of one job, on all its devices. They are all CUDA or all OpenCL, since both may list the same GPU.
class DeviceStreams final : public DeviceMappers {
 public:
  struct Sinks {
    BlockSink& next;
    Reducer* reducer;  ///< Null if this rank's records are not all of the job's.
  };

  /// Returns null if the job has no kernels for the back end that it asks for. No device is touched before `open`.
  static std::unique_ptr<DeviceStreams> for_job(Job& job, const JobConfig& config, const Progress& progress,
                                                Engine& engine, const std::vector<FeedSpec>& feeds, Sinks sinks);

  DeviceStreams(Job& job, const JobConfig& config, const Progress& progress, Engine& engine,
                const std::vector<FeedSpec>& feeds, Sinks sinks, DevicePrograms programs);

  [[nodiscard]] std::size_t capacity() const override { return tuning::max_streams; }
  MapSink& watch(MapSink& worker) override { return estimator_.watch(worker); }
  bool should_join() override { return estimator_.should_join(); }

  /// If the CPU has a share of the job, a device that cannot start is left out.
  void open(Unit& unit) override;
  [[nodiscard]] std::size_t size() const override { return streams_.size(); }
  DeviceMapper& operator[](std::size_t index) override { return *streams_[index]; }
  [[nodiscard]] Backend backend() const override { return states_.back()->program.backend(); }

 private:
  void open_devices_for(const DeviceProgram& program);
  [[nodiscard]] DeviceSet::Devices devices_for(const DeviceProgram& program) const;
  void open_streams(DeviceJobState& state, std::size_t streams);
  [[nodiscard]] DeviceRoute route(const DeviceJobState& state) const;
  void place_input(DeviceJobState& state);
  void size_grid(DeviceJobState& state, EmitMode emit_mode, std::size_t streams) const;

  Job& job_;
  const JobConfig& config_;
  Engine& engine_;
  std::vector<std::optional<MemorySpec>> feeds_;
  Sinks sinks_;
  const DevicePrograms programs_;
  OffloadEstimator estimator_;
  std::vector<std::unique_ptr<DeviceJobState>> states_;
  std::vector<std::unique_ptr<DeviceStream>> streams_;
  // These go first, and wait for their kernels, which use the streams' buffers.
  std::vector<std::unique_ptr<StreamArena>> arenas_;
};

}  // namespace octad::detail
