#include <algorithm>
#include <memory>
#include <octad/detail/joined_trace.hpp>
#include <unordered_set>
#include <utility>
#include <vector>

#include "trace/timeline.hpp"

namespace octad::detail {
namespace {

/// Builds one timeline from jobs that are added in the order in which they started.
class TimelineJoiner {
 public:
  void add(const Timeline& job) {
    all_.start = ends_.empty() ? job.start : all_.start;
    all_.end = std::max(all_.end, job.end);
    all_.workers = std::max(all_.workers, job.workers);
    all_.streams = std::max(all_.streams, job.streams);
    all_.reads.insert(all_.reads.end(), job.reads.begin(), job.reads.end());
    for (std::size_t lock = 0; lock < job.locks.size(); ++lock) all_.locks[lock] += job.locks[lock];

    const UnitId offset = last_id_;
    const std::vector<UnitId> earlier = ended_by(job.start);
    const std::unordered_set<UnitId> awaited = awaited_in(job);
    std::vector<UnitId> last_events = ended_by(job.start);  // The earlier job counts, in case this one has no units.
    const auto renumbered = [&](auto event) {
      if (!awaited.contains(event.id)) last_events.push_back(event.id + offset);
      event.id += offset;
      last_id_ = std::max(last_id_, event.id);
      for (UnitId& id : event.after) id += offset;
      if (event.after.empty()) event.after = earlier;
      return event;
    };
    for (const UnitEvent& unit : job.units) all_.units.push_back(renumbered(unit));
    for (const JoinEvent& join : job.joins) all_.joins.push_back(renumbered(join));
    all_.joins.push_back({++last_id_, std::move(last_events)});
    ends_.push_back({job.end, last_id_});
  }

  Timeline finish() && {
    std::ranges::stable_sort(all_.units, {}, &UnitEvent::start);
    return std::move(all_);
  }

 private:
  /// When a job ended, and the join that stands for all its units.
  struct JobEnd {
    Instant time;
    UnitId join;
  };

  /// The ids that some unit or join of `job` comes after.
  static std::unordered_set<UnitId> awaited_in(const Timeline& job) {
    std::unordered_set<UnitId> ids;
    for (const UnitEvent& unit : job.units) ids.insert(unit.after.begin(), unit.after.end());
    for (const JoinEvent& join : job.joins) ids.insert(join.after.begin(), join.after.end());
    return ids;
  }

  /// The join of the latest job that had ended by `time`, or nothing if none had.
  [[nodiscard]] std::vector<UnitId> ended_by(Instant time) const {
    const auto job = std::find_if(ends_.rbegin(), ends_.rend(), [&](const JobEnd& end) { return end.time <= time; });
    return job == ends_.rend() ? std::vector<UnitId>{} : std::vector<UnitId>{job->join};
  }

  Timeline all_;
  UnitId last_id_ = 0;
  std::vector<JobEnd> ends_;
};

}  // namespace

Trace joined_trace(std::span<const Trace> traces) {
  if (traces.size() == 1) return traces.front();
  std::vector<const Timeline*> jobs;
  for (const Trace& trace : traces) {
    if (const Timeline* const job = timeline_of(trace)) jobs.push_back(job);
  }
  std::ranges::stable_sort(jobs, {}, &Timeline::start);
  TimelineJoiner joiner;
  for (const Timeline* const job : jobs) joiner.add(*job);
  return Trace(std::make_shared<const Timeline>(std::move(joiner).finish()));
}

}  // namespace octad::detail
