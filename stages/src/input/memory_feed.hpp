#pragma once

#include <atomic>
#include <cstddef>
#include <octad/detail/feed_spec.hpp>
#include <vector>

#include "input/feed.hpp"
#include "scheduler/grain.hpp"

namespace octad::detail {

/// Hands out ranges of items that are already in memory, in order.
class MemoryFeed final : public Feed {
 public:
  MemoryFeed(MemorySpec spec, const FeedPlace& place);

  Step map_next(std::uint32_t mapper, MapSink& sink, Unit& unit) override;

 private:
  void map_items(std::size_t first, std::size_t last, MapSink& sink, Unit& unit);
  void map_lines(std::size_t first, std::size_t last, MapSink& sink, Unit& unit);
  void map_range(InputRange range, MapSink& sink, Unit& unit);
  [[nodiscard]] std::size_t elements_that_fit(const InputRange& range, std::size_t half_bytes) const;

  MemorySpec spec_;
  std::vector<std::size_t> segment_ends_;  // In elements.
  std::size_t items_ = 0;                  // The number of items, or for a text, of bytes.
  IndexRange share_{};                     // The items that this process maps, which on a cluster is a share.
  // By slot rather than by mapper, since one worker may run all mappers in turn.
  std::vector<Grain> worker_grains_;
  std::vector<Grain> stream_grains_;
  alignas(cache_line) std::atomic<std::size_t> claimed_ = 0;
  std::atomic<std::size_t> finished_ = 0;
};

}  // namespace octad::detail
