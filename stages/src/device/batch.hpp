#pragma once

#include <algorithm>
#include <octad/detail/device/program.hpp>

#include "device/device_memory.hpp"
#include "job/job_config.hpp"
#include "support/arithmetic.hpp"

namespace octad::detail {

/// One of a stream's two input buffers. It holds input from one feed, first in pinned memory and then on the device.
class InputBatch final : public BatchWriter {
 public:
  InputBatch(DeviceMemory& memory, std::size_t usual_bytes)
      : pinned_(memory, Space::pinned), on_device_(memory, Space::device), usual_bytes_(usual_bytes) {}

  std::byte* extend(std::size_t bytes) override {
    std::byte* const start = pinned_.reserve(std::max(size_ + bytes, usual_bytes_), size_);
    return start + std::exchange(size_, size_ + bytes);
  }

  void clear() {
    size_ = 0;
    strings.clear();
    closed = false;
  }

  void send(DeviceQueue& queue) {
    const std::size_t all = bytes();
    std::ranges::copy(strings, pinned_.reserve<char>(all, size_) + size_);
    queue.copy_in(on_device_.reserve(std::max(all, usual_bytes_)), pinned_.data(), all);
    arrival_ = queue.mark();
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t bytes() const { return size_ + strings.size(); }
  [[nodiscard]] std::uint32_t items() const { return static_cast<std::uint32_t>((size_ - 1) / item_bytes + 1); }
  [[nodiscard]] std::span<const std::byte> items_on_device() const { return on_device_.bytes().first(size_); }
  [[nodiscard]] const DeviceEvent& arrival() const { return *arrival_; }

  std::size_t feed = 0;
  std::size_t source = 0;      ///< The source of the batch's first input range.
  std::uint64_t position = 0;  ///< The position of that range in its feed.

 private:
  DeviceBuffer pinned_;
  DeviceBuffer on_device_;
  std::size_t usual_bytes_;
  std::size_t size_ = 0;
  std::shared_ptr<DeviceEvent> arrival_;
};

/// One of a stream's two output buffers. It holds records and their strings, first on the device and then in pinned
/// memory.
struct OutputBatch {
  explicit OutputBatch(DeviceMemory& memory) : on_device(memory, Space::device), pinned(memory, Space::pinned) {}

  DeviceBuffer on_device;
  DeviceBuffer pinned;
  std::size_t count = 0;
  std::shared_ptr<DeviceEvent> arrival;
};

}  // namespace octad::detail
