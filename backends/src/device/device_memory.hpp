#pragma once

#include <array>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "device/device.hpp"

namespace octad::detail {

/// A device, with a cache of the buffers that earlier jobs have returned. They are kept because pinning memory takes
/// longer than copying through it.
class DeviceMemory {
 public:
  explicit DeviceMemory(std::unique_ptr<Device> device) : device_(std::move(device)) {}
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;
  ~DeviceMemory();

  [[nodiscard]] Device& device() const { return *device_; }
  /// The device's free memory, plus its buffers in this cache.
  std::size_t available_bytes();

  std::span<std::byte> take(Space space, std::size_t bytes);
  void give_back(Space space, std::span<std::byte> buffer) noexcept;

 private:
  using Kept = std::multimap<std::size_t, std::byte*>;

  Kept& kept(Space space) { return kept_[static_cast<std::size_t>(space)]; }
  std::size_t kept_bytes(Space space);
  void free_kept(Space space);

  std::unique_ptr<Device> device_;
  std::mutex mutex_;
  std::array<Kept, 2> kept_;
};

/// Uninitialised bytes on a device, or pinned on the host. No queue may be using the buffer when it grows or is
/// destroyed.
class DeviceBuffer {
 public:
  DeviceBuffer(DeviceMemory& memory, Space space) : memory_(&memory), space_(space) {}
  DeviceBuffer(DeviceBuffer&& other) noexcept
      : memory_(other.memory_), space_(other.space_), bytes_(std::exchange(other.bytes_, {})) {}
  DeviceBuffer& operator=(DeviceBuffer&& other) noexcept {
    std::swap(memory_, other.memory_);
    std::swap(space_, other.space_);
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~DeviceBuffer() { memory_->give_back(space_, bytes_); }

  [[nodiscard]] std::byte* data() const { return bytes_.data(); }
  [[nodiscard]] std::span<std::byte> bytes() const { return bytes_; }

  /// Makes room for `count` elements. If the buffer grows, only its first `kept` bytes survive. `kept` must be 0 unless
  /// the buffer is pinned.
  template <class T = std::byte>
  T* reserve(std::size_t count, std::size_t kept = 0) {
    if (count * sizeof(T) > bytes_.size()) grow(count * sizeof(T), kept);
    return reinterpret_cast<T*>(data());
  }

 private:
  void grow(std::size_t bytes, std::size_t kept);

  DeviceMemory* memory_;
  Space space_;
  std::span<std::byte> bytes_;
};

/// A buffer on a device that may outlive the runtime.
struct LastingBuffer {
  std::shared_ptr<DeviceMemory> memory;
  DeviceBuffer buffer{*memory, Space::device};
};

}  // namespace octad::detail
