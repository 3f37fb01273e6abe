#pragma once

#include <atomic>
#include <cstddef>
#include <list>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "device/device_memory.hpp"

namespace octad::detail {

/// The arrays that the user has promised not to change, and their copies on devices.
class KeptArrays {
 public:
  /// The promise holds while the result lives.
  std::shared_ptr<const void> keep(std::span<const std::byte> bytes);

  /// Returns where `bytes` lie on a device, to which it sends their whole array the first time. It returns null if they
  /// are in no kept array, or that would take over half of the device's room. Unless `may_offset`, they must begin it.
  std::shared_ptr<const std::byte> copy_of(std::span<const std::byte> bytes,
                                           const std::shared_ptr<DeviceMemory>& memory, bool may_offset);

 private:
  struct Array {
    std::span<const std::byte> bytes;
    std::list<LastingBuffer> copies;
    std::atomic<bool> is_promised = true;
  };

  std::mutex mutex_;
  std::vector<std::weak_ptr<Array>> arrays_;
};

}  // namespace octad::detail
