#include "memory.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <cstring>

#include "support/sanitizer.hpp"

namespace simulator {
namespace {

constexpr std::size_t alignment = 256;

std::size_t page_size() { return static_cast<std::size_t>(sysconf(_SC_PAGESIZE)); }
std::size_t round_up(std::size_t bytes, std::size_t step) { return (bytes + step - 1) / step * step; }

}  // namespace

void* Memory::allocate(int owner, std::size_t bytes) {
  const std::size_t page_bytes = round_up(bytes, page_size());
  void* const mapped = mmap(nullptr, page_bytes + page_size(), PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  auto* const pages = static_cast<std::byte*>(mapped);
  mprotect(pages, page_bytes, PROT_READ | PROT_WRITE);
  std::memset(pages, 0xCD, page_bytes);
  if (owner != pinned) mprotect(pages, page_bytes, PROT_NONE);

  std::byte* const start = pages + page_bytes - round_up(bytes, alignment);
  ASAN_POISON_MEMORY_REGION(pages, page_bytes);
  ASAN_UNPOISON_MEMORY_REGION(start, bytes);
  buffers_[start] = {owner, bytes, pages, page_bytes};
  return start;
}

bool Memory::free(void* start) {
  const auto buffer = buffers_.extract(static_cast<std::byte*>(start));
  if (buffer.empty()) return false;
  ASAN_UNPOISON_MEMORY_REGION(buffer.mapped().pages, buffer.mapped().page_bytes);
  munmap(buffer.mapped().pages, buffer.mapped().page_bytes + page_size());
  return true;
}

int Memory::owner_of(const void* start, std::size_t bytes) const {
  const auto* const first = static_cast<const std::byte*>(start);
  auto buffer = buffers_.upper_bound(first);
  if (buffer == buffers_.begin()) return nowhere;
  --buffer;
  return first + bytes <= buffer->first + buffer->second.bytes ? buffer->second.owner : nowhere;
}

std::size_t Memory::used_by(int owner) const {
  std::size_t bytes = 0;
  for (const auto& [start, buffer] : buffers_) bytes += buffer.owner == owner ? buffer.bytes : 0;
  return bytes;
}

void Memory::open(int device) {
  if (device == open_) return;
  for (const auto& [start, buffer] : buffers_) {
    if (buffer.owner == open_) mprotect(buffer.pages, buffer.page_bytes, PROT_NONE);
    if (buffer.owner == device) mprotect(buffer.pages, buffer.page_bytes, PROT_READ | PROT_WRITE);
  }
  open_ = device;
}

}  // namespace simulator
