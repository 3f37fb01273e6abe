#pragma once

#include <algorithm>
#include <octad/detail/device/program.hpp>

#include "device/device_memory.hpp"
#include "device/direct_feed.hpp"
#include "job/job_config.hpp"
#include "support/arithmetic.hpp"

namespace octad::detail {

/// One of a stream's two input buffers. It holds input from one feed, first in pinned memory and then on the device.
/// Of a feed that needs no staging, it holds one range, and leaves that where it is.
class InputBatch final : public BatchWriter {
 public:
  InputBatch(DeviceMemory& memory, std::size_t usual_bytes)
      : pinned_(memory, Space::pinned), on_device_(memory, Space::device), usual_bytes_(usual_bytes) {}

  std::byte* extend(std::size_t bytes) override {
    std::byte* const start = pinned_.reserve(std::max(size_ + bytes, usual_bytes_), size_);
    return start + std::exchange(size_, size_ + bytes);
  }

  void refer_to(const DirectFeed& from, const InputRange& range) {
    direct_ = &from;
    first_element_ = range.first;
    size_ = range.count * from.element_bytes;
    elements_per_item = from.elements_per_item;
    item_bytes = from.elements_per_item * from.element_bytes;
    closed = true;
  }

  void clear() {
    direct_ = nullptr;
    size_ = 0;
    strings.clear();
    closed = false;
  }

  void send(DeviceQueue& queue) {
    const std::size_t all = bytes();
    if (direct_ == nullptr) std::ranges::copy(strings, pinned_.reserve<char>(all, size_) + size_);
    if (direct_ == nullptr || direct_->kind == DirectFeed::Kind::pinned)
      queue.copy_in(on_device_.reserve(std::max(all, usual_bytes_)), direct_ != nullptr ? in_feed() : pinned_.data(),
                    all);
    if (direct_ != nullptr && direct_->ready) queue.wait_for(*direct_->ready);
    arrival_ = queue.mark();
  }

  /// Tells a kernel where the items are.
  void describe(DeviceArguments& arguments) const {
    const DirectFeed::Kind kind = direct_ != nullptr ? direct_->kind : DirectFeed::Kind::staged;
    arguments.input = kind == DirectFeed::Kind::resident ? in_feed() : on_device_.data();
    if (kind == DirectFeed::Kind::indices) arguments.input = nullptr;
    arguments.first_index = first_element_;
    arguments.strings = direct_ != nullptr ? 0 : reinterpret_cast<std::uintptr_t>(arguments.input) + size_;
    arguments.input_bytes = size_;
    arguments.elements_per_item = elements_per_item;
  }

  [[nodiscard]] bool empty() const { return size_ == 0; }
  [[nodiscard]] std::size_t bytes() const { return size_ + strings.size(); }
  [[nodiscard]] std::uint32_t items() const { return static_cast<std::uint32_t>((size_ - 1) / item_bytes + 1); }
  [[nodiscard]] const DeviceEvent& arrival() const { return *arrival_; }

  std::size_t feed = 0;
  std::size_t source = 0;      ///< The source of the batch's first input range.
  std::uint64_t position = 0;  ///< The position of that range in its feed.

 private:
  [[nodiscard]] const std::byte* in_feed() const { return direct_->first + first_element_ * direct_->element_bytes; }

  const DirectFeed* direct_ = nullptr;
  std::uint64_t first_element_ = 0;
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
  std::uint32_t first = 0;  ///< Its first record's place in the drain.
  std::size_t count = 0;
  std::size_t bytes = 0;
  std::shared_ptr<DeviceEvent> arrival;
};

}  // namespace octad::detail
