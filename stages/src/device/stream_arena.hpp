#pragma once

#include <cstddef>
#include <cstdint>

#include "device/device_grouper.hpp"
#include "device/turns.hpp"
#include "job/block_sink.hpp"
#include "reduce/reducer.hpp"

namespace octad::detail {

/// How a job's streams treat its pairs.
struct DeviceRoute {
  EmitMode emit_mode = EmitMode::list;
  bool sorts = false;
  BlockSink* runs_to = nullptr;  ///< If this is set, each drain is a sorted run that goes straight there, to be merged.
  bool is_shared = false;        ///< Whether a device's streams have one arena, which grows before it is drained.
  Reducer* result_to = nullptr;  ///< If this is set and there is only one drain, that is the result, and goes there.
};

/// The arena of one stream, or of all those on a device. They take turns at it, and stage and copy in between.
struct StreamArena {
  DeviceGrouper grouper;
  Turns turns{};
  Turns last_drain{true};  ///< Free once the last drain can be delivered.
  std::size_t streams = 0;

  // These belong to whoever has the turn.
  std::size_t ended_streams = 0;
  bool was_drained = false;       ///< Whether it was drained because it was full.
  std::uint32_t undelivered = 0;  ///< With `count`, the records of the present drain that no stream has taken.
  std::uint32_t count = 0;
};

}  // namespace octad::detail
