#include "device/direct_feed.hpp"

#include <algorithm>

namespace octad::detail {

DirectFeed::DirectFeed(const MemorySpec* spec, FeedItems items, const std::shared_ptr<DeviceMemory>& memory,
                       KeptArrays& kept) {
  if (items == FeedItems::indices) kind = Kind::indices;
  if (spec == nullptr || items == FeedItems::indices || spec->segments.size() != 1 || spec->segments[0].count == 0)
    return;
  if (!spec->on_device && items != FeedItems::plain) return;
  element_bytes = spec->element_size;
  elements_per_item = std::min(spec->elements_per_item, spec->segments[0].count);
  first = spec->segments[0].data;
  ready = spec->on_device;
  const std::span bytes(first, spec->segments[0].count * element_bytes);
  const Device& device = memory->device();
  if (ready) {
    kind = Kind::resident;
  } else if (const std::shared_ptr<const std::byte> copy = kept.copy_of(bytes, memory, true)) {
    kind = Kind::resident;
    first = copy.get();
    owner = copy;
  } else if (device.space_of(&bytes.front()) == Space::pinned && device.space_of(&bytes.back()) == Space::pinned) {
    kind = Kind::pinned;
  }
}

}  // namespace octad::detail
