#pragma once

#include <cstddef>
#include <memory>
#include <octad/detail/device/program.hpp>
#include <octad/detail/feed_spec.hpp>
#include <span>

#include "device/device_memory.hpp"
#include "device/kept_arrays.hpp"

namespace octad::detail {

inline bool is_on_device(const FeedSpec& feed) {
  const auto* const memory = std::get_if<MemorySpec>(&feed);
  return memory != nullptr && memory->on_device != nullptr;
}

/// Whether and how one device can read a feed without its being staged.
struct DirectFeed {
  enum class Kind {
    staged,
    pinned,    ///< It is copied to the device from where it lies.
    resident,  ///< It is on the device, or a kept copy of it is.
    indices    ///< The kernel counts them.
  };

  /// `spec` is null for a feed of sources.
  DirectFeed(const MemorySpec* spec, FeedItems items, const std::shared_ptr<DeviceMemory>& memory, KeptArrays& kept);

  Kind kind = Kind::staged;
  std::size_t element_bytes = sizeof(std::size_t);
  std::size_t elements_per_item = 1;
  const std::byte* first = nullptr;            ///< Where the first element is to be read.
  std::shared_ptr<const DeviceEvent> ready{};  ///< The end of the user's work on a resident feed.
  std::shared_ptr<const void> owner{};
};

}  // namespace octad::detail
