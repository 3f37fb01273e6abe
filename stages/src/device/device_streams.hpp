#pragma once

#include <memory>
#include <vector>

#include "device/device_job_state.hpp"
#include "device/device_stream.hpp"
#include "runtime/engine.hpp"

namespace octad::detail {

/// The streams of one job, on all its devices. They are of one kind, since a GPU may be listed under both.
class DeviceStreams {
 public:
  /// With no `shuffle`, the pairs are the result.
  DeviceStreams(JobContext& context, Engine& engine, BlockSink* shuffle)
      : context_(context), engine_(engine), shuffle_(shuffle) {}

  /// If the CPU has a share of the job, a device that cannot start is left out.
  void open(Unit& unit);

  [[nodiscard]] std::size_t size() const { return streams_.size(); }
  /// Of its streams, if it has any.
  [[nodiscard]] Backend backend() const { return stations_.back()->program.backend(); }
  DeviceStream& operator[](std::size_t index) { return *streams_[index]; }

 private:
  void open_devices_for(const DeviceProgram& program);
  [[nodiscard]] DeviceRoute route(const DeviceJobState& station) const;
  const DeviceJobState& open_station(const DeviceProgram& program, std::shared_ptr<DeviceMemory> memory,
                                     std::size_t streams);

  JobContext& context_;
  Engine& engine_;
  BlockSink* shuffle_;
  std::vector<std::unique_ptr<DeviceJobState>> stations_;
  std::vector<std::unique_ptr<DeviceStream>> streams_;
};

}  // namespace octad::detail
