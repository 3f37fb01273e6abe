#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/feed_spec.hpp>

#include "memory/staging_area.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// What a feed hands its input ranges to: a worker's `MapOutput`, or a device's stream.
class MapSink {
 public:
  /// `position` orders the ranges of a feed. The range lasts only for this call.
  virtual void map(std::size_t feed, std::uint64_t position, const InputRange& range, Unit& unit) = 0;
  /// How many items of a feed in memory it wants in its next range. 0 leaves that to the feed.
  [[nodiscard]] virtual std::size_t items_wanted(std::size_t /*feed*/) const { return 0; }
  /// In strict emulation, the double buffer that a worker's input must pass through. Otherwise null.
  virtual DoubleBuffer* local_store() { return nullptr; }

 protected:
  ~MapSink() = default;
};

}  // namespace octad::detail
