#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <octad/options.hpp>

#include "input/map_sink.hpp"
#include "map/map_output.hpp"

namespace octad::detail {

/// A stream on a device, as the map stage drives it. It stages the input ranges that it is given.
class DeviceMapper : public MapSink {
 public:
  [[nodiscard]] virtual bool wants_input_from(std::size_t feed) const = 0;
  /// Works until it needs more input or has to wait for its device, and gives its records to `output`. Returns false
  /// when it has ended, which it does once it has been left without input.
  virtual bool advance(MapOutput& output, Unit& unit) = 0;
  [[nodiscard]] virtual bool awaits_event() const = 0;
  /// Has the control thread call `ready` when the awaited event is reached, or fail the job.
  virtual void on_event(std::function<void()> ready) = 0;
  /// The number of pairs that the device has emitted.
  [[nodiscard]] virtual std::uint64_t pairs() const = 0;

 protected:
  ~DeviceMapper() = default;
};

/// The device streams that may take a share of a job's input.
class DeviceMappers {
 public:
  /// The most streams that `open` can make.
  [[nodiscard]] virtual std::size_t capacity() const = 0;

  /// Returns the sink for the first worker's next input range. Under `Backend::automatic` it may time `worker`.
  virtual MapSink& watch(MapSink& worker) = 0;
  /// Whether those timings show that the devices should join. It is true once at most.
  virtual bool should_join() = 0;

  virtual void open(Unit& unit) = 0;
  [[nodiscard]] virtual std::size_t size() const = 0;
  virtual DeviceMapper& operator[](std::size_t index) = 0;
  /// The kind of the streams, once there are any.
  [[nodiscard]] virtual Backend backend() const = 0;

 protected:
  ~DeviceMappers() = default;
};

}  // namespace octad::detail
