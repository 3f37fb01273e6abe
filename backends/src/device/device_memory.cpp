#include "device/device_memory.hpp"

#include <algorithm>
#include <octad/error.hpp>

#include "device/tuning.hpp"

namespace octad::detail {

DeviceMemory::~DeviceMemory() {
  free_kept(Space::device);
  free_kept(Space::pinned);
}

std::size_t DeviceMemory::available_bytes() {
  const std::lock_guard lock(mutex_);
  return device_->free_bytes() + kept_bytes(Space::device);
}

std::span<std::byte> DeviceMemory::take(Space space, std::size_t bytes) {
  const std::lock_guard lock(mutex_);
  if (const auto fit = kept(space).lower_bound(bytes); fit != kept(space).end() && fit->first / 2 < bytes) {
    const auto buffer = kept(space).extract(fit);
    return {buffer.mapped(), buffer.key()};
  }
  if (kept_bytes(space) > tuning::kept_device_bytes) free_kept(space);
  std::byte* memory = device_->allocate(space, bytes);
  if (memory == nullptr) {
    free_kept(space);
    memory = device_->allocate(space, bytes);
  }
  if (memory != nullptr) return {memory, bytes};
  throw Error(device_->name() + ": out of memory for " + std::to_string(bytes) +
              (space == Space::pinned ? " pinned bytes" : " bytes"));
}

void DeviceMemory::give_back(Space space, std::span<std::byte> buffer) noexcept {
  if (buffer.empty()) return;
  const std::lock_guard lock(mutex_);
  try {
    kept(space).emplace(buffer.size(), buffer.data());
  } catch (const std::bad_alloc&) {
    device_->free(space, buffer.data());
  }
}

std::size_t DeviceMemory::kept_bytes(Space space) {
  std::size_t bytes = 0;
  for (const auto& buffer : kept(space)) bytes += buffer.first;
  return bytes;
}

void DeviceMemory::free_kept(Space space) {
  for (const auto& buffer : kept(space)) device_->free(space, buffer.second);
  kept(space).clear();
}

void DeviceBuffer::grow(std::size_t bytes, std::size_t kept) {
  bytes = std::max(bytes, bytes_.size() + bytes_.size() / 2);
  if (kept == 0) memory_->give_back(space_, std::exchange(bytes_, {}));
  const std::span<std::byte> larger = memory_->take(space_, bytes);
  std::copy_n(data(), kept, larger.data());
  memory_->give_back(space_, std::exchange(bytes_, larger));
}

}  // namespace octad::detail
