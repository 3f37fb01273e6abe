#pragma once

#include <boost/intrusive/list.hpp>
#include <cstddef>
#include <cstdint>
#include <functional>

#include "memory/arenas.hpp"
#include "memory/page_choice.hpp"
#include "memory/tuning.hpp"
#include "support/metered_lock.hpp"

namespace octad::detail {

/// One large buffer, or one huge page that a `SlabAllocator` may share out in parts.
struct Slab : boost::intrusive::list_base_hook<>, Arenas::Extent {
  std::uint64_t free_parts = 0;  // A bit for each free part, while any part is in use.
  unsigned cache = 0;            // The one of the allocator's caches that has the parts.
  bool untouched = false;        // Whether it is fresh from the system, and `touch` is due.
  bool stale = false;            // Whether it has been unused since the last trim.
};

using Slabs = boost::intrusive::list<Slab>;

/// Keeps slabs for reuse, since a page fault costs more than the work that is done on the page. It makes no system
/// call under its lock.
class SlabPool {
 public:
  SlabPool() = default;
  SlabPool(const SlabPool&) = delete;
  SlabPool& operator=(const SlabPool&) = delete;
  ~SlabPool() { close(); }

  /// See `Arenas::place`.
  void place(Arenas::Placement placement) {
    populates_ = placement.workers <= tuning::max_populating_workers;
    arenas_.place(std::move(placement));
  }
  /// `schedule` is called when the pool comes to hold a surplus, and should have `trim` called a while later.
  void on_surplus(std::function<void()> schedule);
  /// Gives the system the surplus that has lain unused since the last call.
  void trim();
  /// Gives the system what is idle, until it holds no more than `limit`. Threads that call it at once share the work.
  void shed(std::size_t limit = 0);
  /// Keeps no idle memory from now on. A result can hold on to its allocator long after the runtime has gone.
  void close();

  [[nodiscard]] std::size_t idle_bytes() const;

 protected:
  [[nodiscard]] std::size_t busy_bytes() const;
  /// If it has to take more from the system, it first gives back idle memory so as to hold no more than `limit`.
  Slab& take_slab(std::size_t size, std::size_t limit);
  /// Faults in a fresh slab, to learn what its pages cost. It writes only to the first `own_bytes`.
  void touch(const Slab& slab, std::size_t own_bytes);
  void keep_slab(Slab& slab) noexcept;

 private:
  Slab* take_idle_beyond(std::size_t limit);
  void give_back(Slab* slab) noexcept;
  bool needs_trim();
  void request_trim() noexcept;

  Arenas arenas_;
  bool populates_ = true;
  mutable MeteredLock lock_{SharedLock::slabs};
  Slabs idle_;        // Slabs of one huge page, the most recently used first.
  Slabs idle_large_;  // Slabs of several huge pages.
  std::size_t idle_bytes_ = 0;
  std::size_t busy_bytes_ = 0;  // The size of the slabs that hold any buffer.
  PageChoice page_choice_;
  bool trim_scheduled_ = false;
  bool closed_ = false;

  std::mutex scheduling_;
  std::function<void()> schedule_trim_;
};

}  // namespace octad::detail
