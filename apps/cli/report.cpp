#include "cli/report.hpp"

#include <fmt/format.h>

#include <cmath>
#include <octad/detail/stats_json.hpp>

#include "cli/settings.hpp"

namespace octad::apps {
using detail::json_members;

std::string stats_table(const Stats& stats) {
  std::string table = fmt::format(
      "{:.3f} s on {} {} worker{}, {} grouping, {} partition{}\n{} pairs, {} groups, {:.1f} MiB at the peak\n{:<10} "
      "{:>8} {:>7}\n",
      stats.seconds, stats.workers, name_of(stats.backend), stats.workers == 1 ? "" : "s", name_of(stats.grouping),
      stats.partitions, stats.partitions == 1 ? "" : "s", stats.pairs, stats.groups,
      static_cast<double>(stats.peak_bytes) / (1 << 20), "stage", "units", "time");
  const auto add_line = [&](std::string_view name, const auto& units, double share) {
    const std::string bar(static_cast<std::size_t>(std::lround(40 * share)), '#');
    table += fmt::format("{:<10} {:>8} {:>6.1f}%{}{}\n", name, units, 100 * share, bar.empty() ? "" : " ", bar);
  };
  add_line("map", stats.units.map, stats.breakdown.map);
  add_line("partition", stats.units.partition, stats.breakdown.partition);
  add_line("quick-sort", stats.units.quick_sort, stats.breakdown.quick_sort);
  add_line("merge-sort", stats.units.merge_sort, stats.breakdown.merge_sort);
  add_line("reduce", stats.units.reduce, stats.breakdown.reduce);
  add_line("transfer", "", stats.breakdown.transfer);
  add_line("idle", "", stats.breakdown.idle);
  if (stats.span_seconds > 0) {
    table += fmt::format("{:.3f} s of work, {:.0f} times the span; {:.3f}% of it under the busiest lock\n",
                         stats.work_seconds, stats.work_seconds / stats.span_seconds,
                         100 * stats.lock_seconds / stats.work_seconds);
  }
  if (stats.ranks != 1) {
    table += fmt::format(
        "{} ranks sent {:.1f} MiB; the busiest mapped {:.2f} times the mean, and the busiest reduced {:.2f} times\n",
        stats.ranks, static_cast<double>(stats.sent_bytes) / (1 << 20), stats.map_balance, stats.reduce_balance);
  }
  return table;
}

std::string stats_json(const Stats& stats) { return fmt::format("{{{}}}", json_members(stats)); }

std::string stats_table(const JobLog& log) {
  if (log.jobs.empty()) return stats_table(log.main);
  std::string tables;
  for (const JobTotals& job : log.jobs) {
    const std::string runs = job.runs == 1 ? "" : fmt::format(", {} runs", job.runs);
    tables += fmt::format("{}{}{}: {}", tables.empty() ? "" : "\n", job.name, runs, stats_table(job.stats));
  }
  return tables;
}

std::string stats_json(const JobLog& log) {
  std::string jobs;
  for (const JobTotals& job : log.jobs) {
    jobs += fmt::format("{}\n {{\"name\": \"{}\", \"runs\": {}, {}}}", jobs.empty() ? "" : ",", job.name, job.runs,
                        json_members(job.stats));
  }
  return fmt::format("{{{},\n \"jobs\": [{}]}}", json_members(log.main), jobs);
}

}  // namespace octad::apps
