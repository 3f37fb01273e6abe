#pragma once

#include <array>
#include <atomic>
#include <memory>
#include <mutex>
#include <octad/stats.hpp>
#include <octad/trace.hpp>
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

 private:
  friend class Recorder;

  Activity activity_ = Activity::idle;
  Instant since_{};
  std::array<Duration, unit_kinds + 2> time_{};
  std::array<std::uint64_t, unit_kinds> units_{};
  std::vector<UnitEvent> events_;
};

/// Gathers a job's statistics and, if asked, its trace.
class Recorder {
 public:
  Recorder(unsigned workers, bool tracing) : meters_(workers), tracing_(tracing) {}

  [[nodiscard]] bool tracing() const { return tracing_; }
  Meter& meter(unsigned worker) { return meters_[worker]; }

  UnitId next_id() { return tracing_ ? ++last_id_ : 0; }
  UnitId join(std::vector<UnitId> units);
  void keep(const ReadEvent& read);
  /// Notes a unit that ran on a device's stream. It is counted, but takes none of the workers' time.
  void keep_device_unit(UnitKind kind, unsigned stream, Instant start);

  /// Fills in the seconds, the units and the shares of `stats.workers` workers' time. All units must have ended.
  void summarise(Stats& stats) const;
  Trace take_trace();

 private:
  Instant start_ = Clock::now();
  std::vector<Meter> meters_;
  bool tracing_;
  std::atomic<UnitId> last_id_ = 0;
  std::mutex mutex_;
  Timeline timeline_;
  std::array<std::uint64_t, unit_kinds> device_units_{};
};

}  // namespace octad::detail
