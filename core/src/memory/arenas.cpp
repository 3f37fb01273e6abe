#include "memory/arenas.hpp"

#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstdint>
#include <memory>
#include <octad/error.hpp>
#include <string>

#include "memory/tuning.hpp"

namespace octad::detail {
namespace {

using tuning::slab_bytes;

/// Returns nothing if the system refuses.
std::span<std::byte> map_aligned(std::size_t size, PageSize pages) {
  // Only an aligned range gets huge pages, so map one page more and cut off the ends.
  void* const mapped = mmap(nullptr, size + slab_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return {};
  const auto address = reinterpret_cast<std::uintptr_t>(mapped);
  const std::size_t lead = round_up(address, slab_bytes) - address;
  std::byte* const data = static_cast<std::byte*>(mapped) + lead;
  if (lead != 0) munmap(mapped, lead);
  munmap(data + size, slab_bytes - lead);
  madvise(data, size, pages == PageSize::huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE);
  return {data, size};
}

std::size_t address_space_limit() {
  rlimit all{};
  rlimit data{};
  getrlimit(RLIMIT_AS, &all);
  getrlimit(RLIMIT_DATA, &data);
  return std::min(all.rlim_cur, data.rlim_cur);
}

std::size_t first_run(const boost::dynamic_bitset<>& bits, std::size_t length) {
  std::size_t first = bits.find_first();
  for (std::size_t next = first + 1; first != boost::dynamic_bitset<>::npos && next != first + length; ++next) {
    if (next == bits.size() || !bits[next]) next = first = bits.find_next(next);
  }
  return first;
}

}  // namespace

void throw_out_of_memory(std::size_t bytes) {
  throw Error("out of memory: cannot allocate " + std::to_string(bytes) + " bytes");
}

Arenas::Arena::~Arena() {
  if (!bytes.empty()) munmap(bytes.data(), bytes.size());
}

Arenas::Extent Arenas::take(std::size_t size, PageSize pages) {
  if (const Extent found = find(size, pages); found.data != nullptr) return found;
  const std::lock_guard growing(growing_);
  if (const Extent found = find(size, pages); found.data != nullptr) return found;
  auto arena = std::make_unique<Arena>();
  const std::size_t usual = usual_size();
  if (size <= usual / 2) arena->bytes = map_aligned(usual, pages);
  if (arena->bytes.empty()) arena->bytes = map_aligned(size, pages);
  if (arena->bytes.empty()) throw_out_of_memory(size);
  arena->pages = pages;
  arena->free.resize(arena->bytes.size() / slab_bytes, true);
  arena->free.reset(0, size / slab_bytes);
  if (placement_.bind) placement_.bind(arena->bytes);
  const SpinGuard guard(lock_);
  mapped_bytes_ += arena->bytes.size();
  if (arena->free.any()) with_room_.push_back(*arena);
  return {arena->bytes.data(), size, arena.release()};
}

Arenas::Extent Arenas::find(std::size_t size, PageSize pages) {
  const SpinGuard guard(lock_);
  for (Arena& arena : with_room_) {
    const std::size_t first = arena.pages == pages ? first_run(arena.free, size / slab_bytes) : SIZE_MAX;
    if (first >= arena.free.size()) continue;
    arena.free.reset(first, size / slab_bytes);
    if (arena.free.none()) with_room_.erase(with_room_.iterator_to(arena));
    return {&arena.bytes[first * slab_bytes], size, &arena};
  }
  return {};
}

// Each arena doubles the total. Under a limit, address space is as scarce as memory, so little of it may lie idle.
std::size_t Arenas::usual_size() const {
  const std::size_t most = std::min(tuning::max_arena_bytes, address_space_limit() / tuning::arenas_in_limit);
  const SpinGuard guard(lock_);
  const std::size_t wanted = std::max(placement_.workers * tuning::first_arena_bytes_per_worker, mapped_bytes_);
  return std::min(wanted, most) / slab_bytes * slab_bytes;
}

void Arenas::give_back(const Extent& extent) noexcept {
  Arena& arena = *extent.arena;
  if (extent.size != arena.bytes.size()) madvise(extent.data, extent.size, MADV_DONTNEED);
  {
    const SpinGuard guard(lock_);
    if (!arena.is_linked()) with_room_.push_back(arena);
    arena.free.set(static_cast<std::size_t>(extent.data - arena.bytes.data()) / slab_bytes, extent.size / slab_bytes,
                   true);
    if (!arena.free.all()) return;
    with_room_.erase(with_room_.iterator_to(arena));
    mapped_bytes_ -= arena.bytes.size();
  }
  std::default_delete<Arena>{}(&arena);
}

}  // namespace octad::detail
