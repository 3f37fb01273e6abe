#include "memory/slab_pool.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <ctime>
#include <memory>
#include <mutex>
#include <utility>

#include "memory/tuning.hpp"
#include "support/sanitizer.hpp"

namespace octad::detail {
namespace {

using tuning::slab_bytes;

// By the wall clock, huge pages would seem dear whenever the workers outnumber the CPUs.
Duration thread_cpu_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace

Slab& SlabPool::take_slab(std::size_t size, std::size_t limit) {
  std::unique_lock lock(lock_);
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
  while (Slab* const surplus = take_idle_beyond(limit - std::min(limit, size))) outgrown.push_back(*surplus);
  const PageSize pages = size == slab_bytes ? page_choice_.next() : page_choice_.cheaper();
  lock.unlock();
  outgrown.clear_and_dispose([this](Slab* slab) { give_back(slab); });
  auto slab = std::make_unique<Slab>();
  static_cast<Arenas::Extent&>(*slab) = arenas_.take(size, pages);
  slab->untouched = size == slab_bytes;  // A larger slab may never be used in full, so it is left alone.
  lock.lock();
  busy_bytes_ += size;
  return *slab.release();
}

void SlabPool::touch(const Slab& slab, std::size_t own_bytes) {
  const PageSize pages = slab.arena->pages;
  const Duration start = thread_cpu_time();
  constexpr int populate_write = 23;  // Linux has had it since 5.14.
  const bool whole = pages == PageSize::huge || (populates_ && madvise(slab.data, slab_bytes, populate_write) == 0);
  for (std::size_t at = 0; at < own_bytes; at += whole ? slab_bytes : 4 * KiB)
    *static_cast<volatile std::byte*>(slab.data + at) = {};
  const Duration took = (thread_cpu_time() - start) * slab_bytes / (whole ? slab_bytes : own_bytes);
  const std::lock_guard lock(lock_);
  page_choice_.observe(pages, took);
}

Slab* SlabPool::take_idle_beyond(std::size_t limit) {
  if (idle_bytes_ == 0 || busy_bytes_ + idle_bytes_ <= limit) return nullptr;
  Slabs& idle = idle_large_.empty() ? idle_ : idle_large_;
  Slab& slab = idle.front();
  idle.pop_front();
  idle_bytes_ -= slab.size;
  return &slab;
}

void SlabPool::give_back(Slab* slab) noexcept {
  const std::unique_ptr<Slab> owner(slab);
  ASAN_UNPOISON_MEMORY_REGION(slab->data, slab->size);
  arenas_.give_back(*slab);
}

void SlabPool::keep_slab(Slab& slab) noexcept {
  std::unique_lock lock(lock_);
  busy_bytes_ -= slab.size;
  if (closed_) {
    lock.unlock();
    return give_back(&slab);
  }
  slab.stale = false;
  (slab.size == slab_bytes ? idle_ : idle_large_).push_front(slab);
  idle_bytes_ += slab.size;
  if (!needs_trim()) return;
  lock.unlock();
  request_trim();
}

bool SlabPool::needs_trim() { return idle_bytes_ > tuning::kept_bytes && !std::exchange(trim_scheduled_, true); }

void SlabPool::request_trim() noexcept {
  try {
    const std::lock_guard scheduling(scheduling_);
    if (schedule_trim_) schedule_trim_();
  } catch (const std::exception&) {
    const std::lock_guard lock(lock_);
    trim_scheduled_ = false;  // The next release tries again.
  }
}

void SlabPool::on_surplus(std::function<void()> schedule) {
  const std::lock_guard scheduling(scheduling_);
  schedule_trim_ = std::move(schedule);
}

void SlabPool::trim() {
  Slabs surplus;
  std::unique_lock lock(lock_);
  for (Slabs* idle : {&idle_large_, &idle_}) {
    while (idle_bytes_ > tuning::kept_bytes && !idle->empty() && idle->back().stale) {
      idle_bytes_ -= idle->back().size;
      surplus.splice(surplus.end(), *idle, std::prev(idle->end()));
    }
    for (Slab& slab : *idle) slab.stale = true;
  }
  trim_scheduled_ = false;
  const bool again = needs_trim();
  lock.unlock();
  surplus.clear_and_dispose([this](Slab* slab) { give_back(slab); });
  if (again) request_trim();
}

void SlabPool::close() {
  on_surplus(nullptr);
  {
    const std::lock_guard lock(lock_);
    closed_ = true;
  }
  shed();
}

void SlabPool::shed(std::size_t limit) {
  for (;;) {
    std::unique_lock lock(lock_);
    Slab* const surplus = take_idle_beyond(limit);
    lock.unlock();
    if (surplus == nullptr) return;
    give_back(surplus);
  }
}

std::size_t SlabPool::busy_bytes() const {
  const std::lock_guard lock(lock_);
  return busy_bytes_;
}

std::size_t SlabPool::idle_bytes() const {
  const std::lock_guard lock(lock_);
  return idle_bytes_;
}

}  // namespace octad::detail
