#pragma once

#include <octad/stats.hpp>
#include <string>

#include "jobs/runner/job_log.hpp"

namespace octad::apps {

std::string stats_table(const Stats& stats);
std::string stats_json(const Stats& stats);

/// One table for each job, as `--stats` prints them.
std::string stats_table(const JobLog& log);
/// What `--stats-json` writes: the main job's fields, and an array `jobs` with the totals of every job.
std::string stats_json(const JobLog& log);

}  // namespace octad::apps
