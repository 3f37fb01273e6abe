#pragma once

#include <memory>
#include <vector>

#include "device/station.hpp"
#include "device/stream.hpp"
#include "engine.hpp"

namespace octad::detail {

/// The streams of one job, on all its devices.
class Squad {
 public:
  /// With no `shuffle`, the pairs are the result.
  Squad(JobContext& context, Engine& engine, Shuffle* shuffle)
      : context_(context), engine_(engine), shuffle_(shuffle) {}

  /// If the CPU has a share of the job, a device that cannot start is left out.
  void open(Unit& unit);

  [[nodiscard]] std::size_t size() const { return streams_.size(); }
  Stream& operator[](std::size_t index) { return *streams_[index]; }

 private:
  [[nodiscard]] DeviceRoute route() const;
  const Station& open_station(std::shared_ptr<DeviceMemory> memory, std::size_t streams);

  JobContext& context_;
  Engine& engine_;
  Shuffle* shuffle_;
  std::vector<std::unique_ptr<Station>> stations_;
  std::vector<std::unique_ptr<Stream>> streams_;
};

}  // namespace octad::detail
