#include "memory/slab_allocator.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <limits>
#include <memory>
#include <new>
#include <octad/error.hpp>
#include <string>
#include <utility>

#include "memory/tuning.hpp"
#include "support/sanitizer.hpp"

namespace octad::detail {
namespace {

using tuning::slab_bytes;
using Slab = SlabAllocator::Slab;

[[noreturn]] void out_of_memory(std::size_t bytes) {
  throw Error("out of memory: cannot allocate " + std::to_string(bytes) + " bytes");
}

// The buffer is aligned by hand, with the padding's size in the padding's last byte. glibc's aligned allocation splits
// off and frees both ends, which took a tenth of a tiny job's time.
std::byte* allocate_on_heap(std::size_t bytes) {
  auto* const start = static_cast<std::byte*>(::operator new(bytes + cache_line, std::nothrow));
  if (start == nullptr) out_of_memory(bytes);
  const std::size_t padding = cache_line - reinterpret_cast<std::uintptr_t>(start) % cache_line;
  start[padding - 1] = static_cast<std::byte>(padding);
  ASAN_POISON_MEMORY_REGION(start + padding + bytes, cache_line - padding);
  return start + padding;
}

void release_to_heap(std::byte* data) { ::operator delete(data - std::to_integer<std::size_t>(data[-1])); }

constexpr std::size_t part_bytes = tuning::min_slab_buffer;

std::uint64_t parts_at(std::size_t offset, std::size_t size) {
  return ((std::uint64_t{1} << (size / part_bytes)) - 1) << (offset / part_bytes);
}

/// Returns a bit for each place where 2^size_class parts are free. Places are aligned, so that free neighbours join up
/// again.
std::uint64_t places_for(std::size_t size_class, std::uint64_t free_parts) {
  for (std::size_t run = 1; run != std::size_t{1} << size_class; run *= 2) {
    const std::uint64_t aligned = ~std::uint64_t{0} / ((std::uint64_t{1} << 2 * run) - 1);
    free_parts &= free_parts >> run & aligned;
  }
  return free_parts;
}

std::size_t largest_class(std::uint64_t free_parts) {
  std::size_t size_class = 0;
  while (places_for(size_class + 1, free_parts) != 0) ++size_class;
  return size_class;
}

Slab* map_slab(std::size_t size, PageSize pages) {
  auto slab = std::make_unique<Slab>();
  // Only an aligned range gets huge pages, so map one page more and cut off the ends.
  void* mapped = mmap(nullptr, size + slab_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) out_of_memory(size);
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = round_up(address, slab_bytes) - address;
  slab->data = static_cast<std::byte*>(mapped) + lead;
  slab->size = size;
  if (lead != 0) munmap(mapped, lead);
  munmap(slab->data + size, slab_bytes - lead);
  madvise(slab->data, size, pages == PageSize::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  return slab.release();
}

Duration time_to_touch(const Slab& slab, PageSize pages) {
  const std::size_t step = pages == PageSize::huge ? slab_bytes : 4 * KiB;
  const Instant start = Clock::now();
  // One call for all the small pages saves a third of their cost. Before Linux 5.14 it fails, and the loop takes them.
  constexpr int populate_write = 23;
  if (pages == PageSize::small) madvise(slab.data, slab.size, populate_write);
  for (std::size_t at = 0; at < slab.size; at += step) *static_cast<volatile std::byte*>(slab.data + at) = {};
  return Clock::now() - start;
}

void unmap_slab(Slab* slab) {
  const std::unique_ptr<Slab> owner(slab);
  ASAN_UNPOISON_MEMORY_REGION(slab->data, slab->size);
  munmap(slab->data, slab->size);
}

}  // namespace

SlabAllocator::~SlabAllocator() { close(); }

SlabAllocator::Allocation SlabAllocator::allocate(std::size_t bytes, std::size_t limit) {
  if (bytes <= tuning::min_slab_buffer / 2) return {allocate_on_heap(bytes), bytes, nullptr};
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) out_of_memory(bytes);
  std::unique_lock lock(mutex_);
  Allocation allocation;
  if (bytes <= slab_bytes / 2) {
    allocation = allocate_part(std::bit_ceil(bytes), limit, lock);
  } else {
    Slab& slab = take_slab(round_up(bytes, slab_bytes), limit, lock);
    allocation = {slab.data, slab.size, &slab};
  }
  ASAN_UNPOISON_MEMORY_REGION(allocation.data, allocation.size);
  return allocation;
}

SlabAllocator::Allocation SlabAllocator::allocate_part(std::size_t size, std::size_t limit,
                                                       std::unique_lock<std::mutex>& lock) {
  const auto size_class = static_cast<std::size_t>(std::countr_zero(size / part_bytes));
  std::size_t best_fit = size_class;
  while (best_fit != size_classes && partly_free_[best_fit].empty()) ++best_fit;
  Slab& slab = best_fit != size_classes ? partly_free_[best_fit].front() : take_slab(slab_bytes, limit, lock);
  const std::uint64_t free_parts = best_fit != size_classes ? slab.free_parts : parts_at(0, slab_bytes);
  const std::size_t offset =
      static_cast<std::size_t>(std::countr_zero(places_for(size_class, free_parts))) * part_bytes;
  set_free_parts(slab, free_parts & ~parts_at(offset, size));
  return {slab.data + offset, size, &slab};
}

void SlabAllocator::set_free_parts(Slab& slab, std::uint64_t parts) noexcept {
  if (slab.free_parts != 0) partly_free_[largest_class(slab.free_parts)].erase(Slabs::s_iterator_to(slab));
  slab.free_parts = parts;
  if (parts != 0) partly_free_[largest_class(parts)].push_front(slab);
}

SlabAllocator::Allocation SlabAllocator::cut_front(Allocation& allocation, std::size_t bytes) noexcept {
  if (allocation.slab == nullptr || allocation.slab->size != slab_bytes) return {};
  const std::size_t size = std::min(bytes, allocation.size - 1) / part_bytes * part_bytes;
  allocation.size -= size;
  return {std::exchange(allocation.data, allocation.data + size), size, allocation.slab};
}

Slab& SlabAllocator::take_slab(std::size_t size, std::size_t limit, std::unique_lock<std::mutex>& lock) {
  Slabs& idle = size == slab_bytes ? idle_ : idle_large_;
  const auto fits = [size](const Slab& slab) { return slab.size >= size && slab.size <= size + size / 2; };
  if (const auto found = std::find_if(idle.begin(), idle.end(), fits); found != idle.end()) {
    Slab& slab = *found;
    idle.erase(found);
    idle_bytes_ -= slab.size;
    busy_bytes_ += slab.size;
    return slab;
  }
  // A large buffer that grows leaves smaller ones behind that nothing will ask for again.
  Slabs outgrown;
  if (size > tuning::kept_bytes / 2) outgrown.swap(idle_large_);
  for (const Slab& slab : outgrown) idle_bytes_ -= slab.size;
  take_idle_beyond(limit - std::min(limit, size), outgrown);
  const bool timed = size == slab_bytes;  // A larger slab may never be used in full, so it is not touched.
  const PageSize pages = timed ? page_choice_.next() : page_choice_.cheaper();
  lock.unlock();
  outgrown.clear_and_dispose(unmap_slab);
  Slab* slab = map_slab(size, pages);
  const Duration took = timed ? time_to_touch(*slab, pages) : Duration{};
  lock.lock();
  if (timed) page_choice_.observe(pages, took);
  busy_bytes_ += size;
  return *slab;
}

void SlabAllocator::take_idle_beyond(std::size_t limit, Slabs& taken) {
  while (idle_bytes_ != 0 && busy_bytes_ + idle_bytes_ > limit) {
    Slabs& idle = idle_large_.empty() ? idle_ : idle_large_;
    idle_bytes_ -= idle.front().size;
    taken.splice(taken.end(), idle, idle.begin());
  }
}

void SlabAllocator::release(const Allocation& allocation) noexcept {
  if (allocation.slab == nullptr) return release_to_heap(allocation.data);
  ASAN_POISON_MEMORY_REGION(allocation.data, allocation.size);
  const std::lock_guard lock(mutex_);
  Slab& slab = *allocation.slab;
  if (allocation.size < slab.size) {
    const auto offset = static_cast<std::size_t>(allocation.data - slab.data);
    const std::uint64_t free_parts = slab.free_parts | parts_at(offset, allocation.size);
    if (free_parts != parts_at(0, slab_bytes)) return set_free_parts(slab, free_parts);
    set_free_parts(slab, 0);
  }
  keep_slab(slab);
}

void SlabAllocator::keep_slab(Slab& slab) noexcept {
  busy_bytes_ -= slab.size;
  if (closed_) return unmap_slab(&slab);
  slab.stale = false;
  (slab.size == slab_bytes ? idle_ : idle_large_).push_front(slab);
  idle_bytes_ += slab.size;
  request_trim();
}

void SlabAllocator::request_trim() noexcept {
  if (trim_scheduled_ || idle_bytes_ <= tuning::kept_bytes || !schedule_trim_) return;
  try {
    schedule_trim_();
    trim_scheduled_ = true;
  } catch (const std::exception&) {
    trim_scheduled_ = false;  // The next release tries again.
  }
}

void SlabAllocator::on_surplus(std::function<void()> schedule) {
  const std::lock_guard lock(mutex_);
  schedule_trim_ = std::move(schedule);
}

void SlabAllocator::trim() {
  const std::lock_guard lock(mutex_);
  for (Slabs* idle : {&idle_large_, &idle_}) {
    while (idle_bytes_ > tuning::kept_bytes && !idle->empty() && idle->back().stale) {
      idle_bytes_ -= idle->back().size;
      idle->pop_back_and_dispose(unmap_slab);
    }
    for (Slab& slab : *idle) slab.stale = true;
  }
  trim_scheduled_ = false;
  request_trim();
}

void SlabAllocator::close() {
  {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    schedule_trim_ = nullptr;
  }
  shed();
}

void SlabAllocator::shed(std::size_t limit) {
  Slabs surplus;
  {
    const std::lock_guard lock(mutex_);
    take_idle_beyond(limit, surplus);
  }
  surplus.clear_and_dispose(unmap_slab);
}

std::size_t SlabAllocator::idle_bytes() const {
  const std::lock_guard lock(mutex_);
  return idle_bytes_;
}

}  // namespace octad::detail
