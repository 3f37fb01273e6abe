#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <octad/result.hpp>
#include <vector>

#include "job/bucket_layout.hpp"
#include "job/job_config.hpp"
#include "job/job_counters.hpp"
#include "job/sequence.hpp"
#include "records/chain.hpp"
#include "result/result_file.hpp"

namespace octad::detail {

/// Gathers the parts of a job's result, in whatever order they are finished, in memory or on disk. If the job has a
/// consumer, that gets the parts which come before the first unfinished bucket.
class Collector {
 public:
  using MakeFile = std::function<std::shared_ptr<ResultFile>()>;

  /// Where a part belongs. The result is in the order of these.
  struct Place {
    std::size_t own_partition = 0;  ///< 0 unless the job has its own `partition`.
    std::size_t round = 0;          ///< A job that has spilled groups its records in rounds, from 1.
    std::size_t bucket = 0;
    Sequence sequence{};
    auto operator<=>(const Place&) const = default;
  };

  Collector(const Job& job, const JobConfig& config, Progress& progress, MakeFile make_file, PieceConsumer consumer);
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  ~Collector();

  /// Starts a round of spilled records, which come after all so far and are this `share` of the job's. `partitions` is
  /// the number of the job's own, if it has any.
  void begin_round(double share, std::size_t partitions);
  /// Announces the buckets. Each is then either skipped, before any is finished, or finished once its parts are added.
  void expect(const BucketLayout& layout);
  void skip_bucket(std::size_t bucket);
  void finish_bucket(std::size_t bucket, Unit& unit);

  [[nodiscard]] const BucketLayout& layout() const { return layout_; }
  /// The place of a bucket's `part`, whose first record is the first of `records`.
  [[nodiscard]] Place place_of(Records records, std::size_t bucket, std::size_t part) const;
  void add(Chain pairs, std::size_t groups, const Place& place, Unit& unit);

  /// Gives `result` all that has not been consumed, and the `groups` and `partitions` of its statistics.
  void move_to(ResultData& result);

 private:
  struct Part {
    Place place;
    Chain pairs;
    ResultPage spilled{};  ///< Holds the pairs instead, if they are on disk.
  };

  ResultFile& file();
  void await_buckets(std::size_t buckets);
  void mark_finished(std::size_t bucket);
  std::vector<Part> take_finished_parts();
  void lay_out(std::vector<Part> parts, const std::vector<std::size_t>& numbers, std::shared_ptr<ResultFile> file,
               ResultData& result) const;
  [[nodiscard]] bool must_spill(std::size_t bytes) const;
  [[nodiscard]] std::size_t partitions() const;
  [[nodiscard]] std::vector<std::size_t> partition_of_each_part() const;

  const Job& job_;
  const JobConfig& config_;
  Progress& progress_;
  MakeFile make_file_;
  PieceConsumer consumer_;

  // These change only while no part is being added.
  BucketLayout layout_;
  std::size_t round_ = 0;
  double share_before_ = 0;
  double share_ = 1;

  std::mutex making_file_;
  Milestone last_consumed_{};  // It belongs to the unit that is `consuming_`.

  MeteredLock lock_{SharedLock::collector};
  std::vector<bool> finished_;  // By bucket.
  std::size_t first_unfinished_ = 0;
  bool consuming_ = false;
  std::vector<Part> parts_;  // A heap, with the earliest on top.
  std::size_t groups_ = 0;
  std::size_t kept_bytes_ = 0;
  std::shared_ptr<ResultFile> file_;
};

}  // namespace octad::detail
