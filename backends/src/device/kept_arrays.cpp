#include "device/kept_arrays.hpp"

#include <algorithm>
#include <cstdint>

namespace octad::detail {

std::shared_ptr<const void> KeptArrays::keep(std::span<const std::byte> bytes) {
  auto array = std::make_shared<Array>();
  array->bytes = bytes;
  const std::lock_guard lock(mutex_);
  std::erase_if(arrays_, [](const std::weak_ptr<Array>& other) { return other.expired(); });
  arrays_.push_back(array);
  // A job may hold a copy for a moment after the promise has ended, and later jobs must not find it then.
  const auto end_promise = [array](const void*) mutable {
    array->is_promised = false;
    array.reset();
  };
  return {array.get(), end_promise};
}

std::shared_ptr<const std::byte> KeptArrays::copy_of(std::span<const std::byte> bytes,
                                                     const std::shared_ptr<DeviceMemory>& memory, bool may_offset) {
  const std::lock_guard lock(mutex_);
  for (const std::weak_ptr<Array>& kept : arrays_) {
    const std::shared_ptr<Array> array = kept.lock();
    if (!array || !array->is_promised || bytes.empty()) continue;
    const std::size_t size = array->bytes.size();
    const std::size_t offset =
        reinterpret_cast<std::uintptr_t>(bytes.data()) - reinterpret_cast<std::uintptr_t>(array->bytes.data());
    if (offset > (may_offset ? size : 0) || bytes.size() > size - offset) continue;
    auto copy = std::ranges::find(array->copies, memory, &LastingBuffer::memory);
    if (copy == array->copies.end()) {
      if (size > memory->available_bytes() / 2) return nullptr;
      LastingBuffer fresh{memory};
      const auto queue = memory->device().make_queue();
      queue->copy_in(fresh.buffer.reserve(size), array->bytes.data(), size);
      queue->finish();
      copy = array->copies.insert(copy, std::move(fresh));
    }
    return {array, copy->buffer.data() + offset};
  }
  return nullptr;
}

}  // namespace octad::detail
