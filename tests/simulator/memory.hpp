#pragma once

#include <cstddef>
#include <map>

namespace simulator {

/// Buffers of the devices, and pinned ones. Each starts out poisoned and ends at a page that cannot be touched. A
/// device's can be touched only while that device is open.
class Memory {
 public:
  static constexpr int pinned = -1;
  static constexpr int nowhere = -2;

  void* allocate(int owner, std::size_t bytes);
  /// False unless `start` is that of a buffer.
  bool free(void* start);

  /// The device, or `pinned`, of a buffer that holds all these bytes; else `nowhere`.
  [[nodiscard]] int owner_of(const void* start, std::size_t bytes) const;
  [[nodiscard]] std::size_t used_by(int owner) const;
  [[nodiscard]] std::size_t buffers() const { return buffers_.size(); }

  /// Closes the device that was open; `nowhere` opens none.
  void open(int device);

 private:
  struct Buffer {
    int owner;
    std::size_t bytes;
    std::byte* pages;
    std::size_t page_bytes;
  };

  std::map<const std::byte*, Buffer> buffers_;
  int open_ = nowhere;
};

}  // namespace simulator
