#include "memory/slab_allocator.hpp"

#include <algorithm>
#include <limits>
#include <new>
#include <utility>

#include "memory/tuning.hpp"
#include "support/sanitizer.hpp"

namespace octad::detail {
namespace {

using tuning::slab_bytes;

// The buffer is aligned by hand, with the padding's size in the padding's last byte. glibc's aligned allocation splits
// off and frees both ends, which took a tenth of a tiny job's time.
std::byte* allocate_on_heap(std::size_t bytes) {
  auto* const start = static_cast<std::byte*>(::operator new(bytes + cache_line, std::nothrow));
  if (start == nullptr) throw_out_of_memory(bytes);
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

}  // namespace

SlabAllocator::Allocation SlabAllocator::allocate(std::size_t bytes, std::size_t limit, unsigned worker) {
  if (bytes <= tuning::min_slab_buffer / 2) return {allocate_on_heap(bytes), bytes, nullptr};
  if (bytes > std::numeric_limits<std::size_t>::max() / 2) throw_out_of_memory(bytes);
  const unsigned cache = worker / tuning::workers_per_slab_cache % tuning::slab_caches;
  const std::size_t size = round_up(bytes, bytes <= slab_bytes / 2 ? part_bytes : slab_bytes);
  Allocation allocation = size < slab_bytes ? take_part(size, limit, cache) : Allocation{};
  if (allocation.data == nullptr) {
    Slab& slab = take_slab(std::max(size, slab_bytes), limit);
    slab.cache = cache;
    allocation = {slab.data, size < slab_bytes ? size : slab.size, &slab};
    // The rest is shared out first, or each neighbour would take a fresh slab too while this one is being touched.
    const bool untouched = std::exchange(slab.untouched, false);
    if (size < slab_bytes) caches_[cache].put_part({slab.data + size, slab_bytes - size, &slab});
    if (untouched) touch(slab, size);
  }
  ASAN_UNPOISON_MEMORY_REGION(allocation.data, allocation.size);
  return allocation;
}

// The free parts of other workers' caches count against the limit too, so near it they are used before another slab.
SlabAllocator::Allocation SlabAllocator::take_part(std::size_t size, std::size_t limit, unsigned cache) {
  Allocation part = caches_[cache].take_part(size);
  if (part.data != nullptr || busy_bytes() <= limit / 2) return part;
  for (unsigned step = 1; step != tuning::slab_caches && part.data == nullptr; ++step)
    part = caches_[(cache + step) % tuning::slab_caches].take_part(size);
  return part;
}

void SlabAllocator::release(const Allocation& allocation) noexcept {
  if (allocation.slab == nullptr) return release_to_heap(allocation.data);
  ASAN_POISON_MEMORY_REGION(allocation.data, allocation.size);
  Slab& slab = *allocation.slab;
  if (allocation.size == slab.size || caches_[slab.cache].put_part(allocation)) keep_slab(slab);
}

SlabAllocator::Allocation SlabAllocator::cut_front(Allocation& allocation, std::size_t bytes) noexcept {
  if (allocation.slab == nullptr || allocation.slab->size != slab_bytes) return {};
  const std::size_t size = std::min(bytes, allocation.size - 1) / part_bytes * part_bytes;
  allocation.size -= size;
  return {std::exchange(allocation.data, allocation.data + size), size, allocation.slab};
}

SlabAllocator::Allocation SlabAllocator::Cache::take_part(std::size_t size) {
  const auto size_class = static_cast<std::size_t>(std::bit_width(size / part_bytes - 1));
  const SpinGuard guard(lock);
  std::size_t best_fit = size_class;
  while (best_fit != size_classes && partly_free[best_fit].empty()) ++best_fit;
  if (best_fit == size_classes) return {};
  Slab& slab = partly_free[best_fit].front();
  const std::size_t offset =
      static_cast<std::size_t>(std::countr_zero(places_for(size_class, slab.free_parts))) * part_bytes;
  set_free_parts(slab, slab.free_parts & ~parts_at(offset, size));
  return {slab.data + offset, size, &slab};
}

bool SlabAllocator::Cache::put_part(const Allocation& part) noexcept {
  Slab& slab = *part.slab;
  const SpinGuard guard(lock);
  const std::uint64_t parts = slab.free_parts | parts_at(static_cast<std::size_t>(part.data - slab.data), part.size);
  const bool whole = parts == parts_at(0, slab_bytes);
  set_free_parts(slab, whole ? 0 : parts);
  return whole;
}

void SlabAllocator::Cache::set_free_parts(Slab& slab, std::uint64_t parts) noexcept {
  if (slab.free_parts != 0) partly_free[largest_class(slab.free_parts)].erase(Slabs::s_iterator_to(slab));
  slab.free_parts = parts;
  if (parts != 0) partly_free[largest_class(parts)].push_front(slab);
}

}  // namespace octad::detail
