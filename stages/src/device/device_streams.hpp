#pragma once

#include <memory>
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
  /// Returns null if the job has no kernels for the back end that it asks for. No device is touched before `open`.
  static std::unique_ptr<DeviceStreams> for_job(Job& job, const JobConfig& config, const Progress& progress,
                                                Engine& engine, BlockSink& next);

  DeviceStreams(Job& job, const JobConfig& config, const Progress& progress, Engine& engine, BlockSink& next,
                DevicePrograms programs);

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
  [[nodiscard]] DeviceRoute route(const DeviceJobState& state) const;
  const DeviceJobState& make_state(const DeviceProgram& program, std::shared_ptr<DeviceMemory> memory,
                                   std::size_t streams);

  Job& job_;
  const JobConfig& config_;
  Engine& engine_;
  BlockSink& next_;
  const DevicePrograms programs_;
  OffloadEstimator estimator_;
  std::vector<std::unique_ptr<DeviceJobState>> states_;
  std::vector<std::unique_ptr<DeviceStream>> streams_;
};

}  // namespace octad::detail
