#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <octad/stats.hpp>
#include <octad/trace.hpp>
#include <span>
#include <vector>

#include "support/arithmetic.hpp"
#include "trace/timeline.hpp"

namespace octad::detail {

/// What a worker's time is charged to: a kind of unit, copying, or nothing.
enum class Activity : std::uint8_t { map, partition, quick_sort, merge_sort, reduce, transfer, idle };

constexpr Activity activity_of(UnitKind kind) { return static_cast<Activity>(kind); }

/// One worker's part in one job. Only that worker writes to it.
class alignas(cache_line) Meter {
 public:
  /// Charges the time since the last switch to the activity so far, which it returns.
  Activity switch_to(Activity activity, Instant now) {
    time_[static_cast<std::size_t>(activity_)] += now - since_;
    since_ = now;
    return std::exchange(activity_, activity);
  }

  void count(UnitKind kind) { ++units_[static_cast<std::size_t>(kind)]; }
  void keep(UnitEvent event) { events_.push_back(std::move(event)); }

  LockUses locks{};
  Duration unit_time{};  ///< Of the units that have ended, each without those that ran inside it.
  Duration span{};       ///< The longest chain of work that has ended here.

 private:
  friend class Recorder;

  Activity activity_ = Activity::idle;
  Instant since_{};
  std::array<Duration, unit_kinds + 2> time_{};
  std::array<std::uint64_t, unit_kinds> units_{};
  std::vector<UnitEvent> events_;
};

/// Collects any number of milestones to join. Of those that are in no trace, it keeps only the one of longest span.
class Milestones {
 public:
  void add(Milestone one) {
    if (one.id != 0 || all_.empty()) return all_.push_back(one);
    all_.back().span = std::max(all_.back().span, one.span);
  }
  [[nodiscard]] std::span<const Milestone> all() const { return all_; }

 private:
  std::vector<Milestone> all_;
};

/// Gathers a job's statistics and, if asked, its trace.
class Recorder {
 public:
  Recorder(unsigned workers, bool tracing) : meters_(workers), tracing_(tracing) {}

  [[nodiscard]] bool tracing() const { return tracing_; }
  Meter& meter(unsigned worker) { return meters_[worker]; }
  LockUses& locks_of_control_thread() { return control_locks_; }

  UnitId next_id() { return tracing_ ? ++last_id_ : 0; }
  Milestone join(std::span<const Milestone> all);
  void keep(const ReadEvent& read);
  /// Notes a unit that ran on a device's stream. It is counted, but takes none of the workers' time.
  void keep_device_unit(UnitKind kind, unsigned stream, Instant start);

  /// Fills in the times, the units and the shares of `stats.workers` workers' time. All units must have ended.
  void summarise(Stats& stats) const;
  Trace take_trace();

 private:
  [[nodiscard]] LockUses locks() const;

  Instant start_ = Clock::now();
  std::vector<Meter> meters_;
  LockUses control_locks_{};
  bool tracing_;
  std::atomic<UnitId> last_id_ = 0;
  std::mutex mutex_;
  Timeline timeline_;
  std::array<std::uint64_t, unit_kinds> device_units_{};
};

}  // namespace octad::detail
