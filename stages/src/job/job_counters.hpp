#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "job/job_config.hpp"
#include "job/tuning.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

struct PairCounts {
  std::uint64_t all = 0;
  std::uint64_t hashed = 0;  ///< Those that were not combined with a neighbour, or kept in a run.
};

/// How far a job has come.
class Progress {
 public:
  void set_mapped(double fraction) { raise_to(mapped_, fraction); }
  void set_reduced(double fraction) { raise_to(reduced_, fraction); }

  [[nodiscard]] double mapped() const { return mapped_.load(std::memory_order_relaxed); }
  /// The weights of the two phases are a guess. They add up to less than 1, which is kept for a job that is done.
  [[nodiscard]] double overall() const { return 0.75 * mapped() + 0.24 * reduced_.load(std::memory_order_relaxed); }

 private:
  std::atomic<double> mapped_ = 0;
  std::atomic<double> reduced_ = 0;
};

/// What a job counts as it runs. Any unit may add to it. It outlives the stages, since a handle may ask for the
/// progress at any time.
struct JobCounters {
  /// Notes that a record of this size is on its way. A job of long records takes fewer workers, to stay within its
  /// memory bound.
  void expect_record(std::size_t bytes, const JobConfig& config, Job& job) {
    if (bytes <= tuning::batch_bytes) return;
    raise_to(longest_record, bytes);
    job.narrow(config.options.memory / tuning::long_record_copies / bytes);
  }

  Progress progress;
  std::atomic<std::uint64_t> pairs = 0;          ///< Those of each worker's map units before its latest.
  std::atomic<std::size_t> longest_record = 0;   ///< 0 while every record has fitted an ordinary batch.
  std::atomic<std::uint64_t> spilled_bytes = 0;  ///< All that has been written to temporary files.
  std::atomic<std::uint64_t> owned_records = 0;  ///< On a cluster, the records that belong to this rank.
};

}  // namespace octad::detail
