#include "jobs/runner/job_log.hpp"

#include <algorithm>

namespace octad::apps {
namespace {

Stats::Units sum_of(const Stats::Units& a, const Stats::Units& b) {
  return {a.map + b.map, a.partition + b.partition, a.quick_sort + b.quick_sort, a.merge_sort + b.merge_sort,
          a.reduce + b.reduce};
}

Stats::Breakdown breakdown_of_both(const Stats& a, const Stats& b) {
  const double time_of_a = a.seconds * a.workers;
  const double time_of_b = b.seconds * b.workers;
  if (time_of_a == 0) return b.breakdown;
  using Shares = Stats::Breakdown;
  Shares both;
  for (double Shares::*const share : {&Shares::map, &Shares::partition, &Shares::quick_sort, &Shares::merge_sort,
                                      &Shares::reduce, &Shares::transfer, &Shares::idle})
    both.*share = (a.breakdown.*share * time_of_a + b.breakdown.*share * time_of_b) / (time_of_a + time_of_b);
  return both;
}

}  // namespace

void JobTotals::add(const Stats& run) {
  const Stats before = stats;
  if (run.seconds >= longest_seconds) {
    longest_seconds = run.seconds;
    stats = run;
  }
  ++runs;
  for (const auto time : {&Stats::seconds, &Stats::work_seconds, &Stats::span_seconds, &Stats::lock_seconds})
    stats.*time = before.*time + run.*time;
  stats.pairs = before.pairs + run.pairs;
  stats.groups = before.groups + run.groups;
  stats.spilled_bytes = before.spilled_bytes + run.spilled_bytes;
  stats.sent_bytes = before.sent_bytes + run.sent_bytes;
  stats.peak_bytes = std::max(before.peak_bytes, run.peak_bytes);
  stats.units = sum_of(before.units, run.units);
  stats.breakdown = breakdown_of_both(before, run);
}

void JobLog::add(std::string_view name, const Stats& stats, const Trace& trace) {
  const auto job = std::ranges::find(jobs, name, &JobTotals::name);
  (job != jobs.end() ? *job : jobs.emplace_back(JobTotals{std::string(name)})).add(stats);
  if (timeline_of(trace) != nullptr) traces.push_back(trace);
}

}  // namespace octad::apps
