#include "trace/recorder.hpp"

#include <algorithm>
#include <iterator>
#include <utility>

namespace octad::detail {

Milestone Recorder::join(std::span<const Milestone> all) {
  Duration span{};
  std::vector<UnitId> units;
  for (const Milestone& one : all) {
    span = std::max(span, one.span);
    if (one.id != 0) units.push_back(one.id);
  }
  std::ranges::sort(units);
  units.erase(std::ranges::unique(units).begin(), units.end());
  if (units.size() <= 1) return {units.empty() ? 0 : units.front(), span};
  const std::lock_guard lock(mutex_);
  return {timeline_.joins.emplace_back(JoinEvent{next_id(), std::move(units)}).id, span};
}

void Recorder::keep(const ReadEvent& read) {
  if (!tracing_) return;
  const std::lock_guard lock(mutex_);
  timeline_.reads.push_back(read);
}

void Recorder::keep_device_unit(UnitKind kind, unsigned stream, Instant start) {
  const std::lock_guard lock(mutex_);
  ++device_units_[static_cast<std::size_t>(kind)];
  if (!tracing_) return;
  const unsigned thread = static_cast<unsigned>(meters_.size()) + 1 + stream;
  timeline_.units.push_back(
      {.id = next_id(), .kind = kind, .worker = thread, .ready = start, .start = start, .end = Clock::now()});
  timeline_.streams = std::max(timeline_.streams, stream + 1);
}

void Recorder::summarise(Stats& stats) const {
  using Seconds = std::chrono::duration<double>;
  stats.seconds = Seconds(Clock::now() - start_).count();
  const auto units = [&](UnitKind kind) {
    std::uint64_t count = device_units_[static_cast<std::size_t>(kind)];
    for (const Meter& meter : meters_) count += meter.units_[static_cast<std::size_t>(kind)];
    return count;
  };
  double idle = 1;
  const auto share = [&](Activity activity) {
    Duration time{};
    for (const Meter& meter : meters_) time += meter.time_[static_cast<std::size_t>(activity)];
    const double fraction = stats.seconds > 0 ? Seconds(time).count() / (stats.seconds * stats.workers) : 0;
    idle -= fraction;
    return fraction;
  };
  stats.units = {units(UnitKind::map), units(UnitKind::partition), units(UnitKind::quick_sort),
                 units(UnitKind::merge_sort), units(UnitKind::reduce)};
  stats.breakdown = {share(Activity::map),        share(Activity::partition), share(Activity::quick_sort),
                     share(Activity::merge_sort), share(Activity::reduce),    share(Activity::transfer)};
  stats.breakdown.idle = std::max(idle, 0.0);
  for (const Meter& meter : meters_) {
    stats.work_seconds += Seconds(meter.unit_time).count();
    stats.span_seconds = std::max(stats.span_seconds, Seconds(meter.span).count());
  }
  stats.lock_seconds = Seconds(std::ranges::max(locks(), {}, &LockUse::held).held).count();
}

LockUses Recorder::locks() const {
  LockUses all = control_locks_;
  for (const Meter& meter : meters_) {
    for (std::size_t lock = 0; lock < all.size(); ++lock) all[lock] += meter.locks[lock];
  }
  return all;
}

Trace Recorder::take_trace() {
  if (!tracing_) return {};
  timeline_.start = start_;
  timeline_.locks = locks();
  timeline_.end = Clock::now();
  timeline_.workers = static_cast<unsigned>(meters_.size());
  for (Meter& meter : meters_) std::ranges::move(meter.events_, std::back_inserter(timeline_.units));
  std::ranges::sort(timeline_.units, {}, &UnitEvent::start);
  return Trace(std::make_shared<const Timeline>(std::move(timeline_)));
}

}  // namespace octad::detail
