#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/feed_spec.hpp>

#include "memory/staging_area.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// What a feed hands its stretches to: a worker, or a device's stream.
class MapSink {
 public:
  /// `position` orders the stretches of a feed. The stretch lasts only for this call.
  virtual void map(std::size_t feed, std::uint64_t position, const InputRange& stretch, Unit& unit) = 0;
  /// The double buffer that input must pass through, in a worker's strict emulation.
  virtual DoubleBuffer* local_store() { return nullptr; }

 protected:
  ~MapSink() = default;
};

}  // namespace octad::detail
