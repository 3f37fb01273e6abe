#pragma once

#include <cstdint>
#include <octad/stats.hpp>
#include <octad/trace.hpp>
#include <string>
#include <string_view>
#include <vector>

namespace octad::apps {

/// The statistics of all the runs of one job, such as the steps of `nbody`.
struct JobTotals {
  /// Adds up the times, counts and bytes, keeps the highest `peak_bytes`, and weights the `breakdown` by the workers'
  /// time. The other fields cannot be added, and are those of the longest run.
  void add(const Stats& run);

  std::string name;
  std::uint64_t runs = 0;
  Stats stats{};
  double longest_seconds = 0;
};

/// What `--stats`, `--stats-json` and `--trace` report of a command's jobs.
struct JobLog {
  /// Logs one run of the job that has this name.
  void add(std::string_view name, const Stats& stats, const Trace& trace);

  Stats main{};                 ///< The last run of the command's main job.
  std::vector<JobTotals> jobs;  ///< One entry for each name, in the order in which they first ran.
  std::vector<Trace> traces;    ///< One for each run that was traced.
};

}  // namespace octad::apps
