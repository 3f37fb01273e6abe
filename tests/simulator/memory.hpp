#pragma once

#include <cstddef>
#include <map>

namespace simulator {

/// The devices' buffers, and the pinned ones. Each starts out poisoned, and is followed by a guard page. A device's
/// buffers can be touched only while that device is open.
class Memory {
 public:
  static constexpr int pinned = -1;
  static constexpr int nowhere = -2;

  void* allocate(int owner, std::size_t bytes);
  /// Returns false if no buffer begins at `start`.
  bool free(void* start);

  /// Returns the owner of the buffer that holds all these bytes: a device, or `pinned`. If none does, it returns
  /// `nowhere`.
  [[nodiscard]] int owner_of(const void* start, std::size_t bytes) const;
  [[nodiscard]] std::size_t used_by(int owner) const;
  [[nodiscard]] std::size_t buffers() const { return buffers_.size(); }

  /// Makes the buffers of `device` accessible, and those of the previous device inaccessible. `nowhere` opens none.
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
