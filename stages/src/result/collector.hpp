#pragma once

#include <compare>
#include <cstddef>
#include <memory>
#include <mutex>
#include <octad/result.hpp>
#include <vector>

#include "job/job_context.hpp"
#include "records/chain.hpp"
#include "spill/result_file.hpp"
#include "spill/spill_partitions.hpp"

namespace octad::detail {

/// Gathers the parts of a job's result, in whatever order they are finished, in memory or on disk. If there is a
/// consumer, it gets those before the first unfinished bucket.
class Collector {
 public:
  /// Where a part belongs.
  struct Place {
    std::size_t own_partition = 0;
    std::size_t batch = 0;  ///< From 1, in a job that has spilled its records.
    std::size_t bucket = 0;
    Sequence sequence{};
    auto operator<=>(const Place&) const = default;
  };

  Collector(JobContext& context, PieceConsumer consumer);
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;
  ~Collector();

  /// Runs the reduce kernel over records whose equal keys are neighbours, and adds what it gives.
  void reduce(const Slices& records, std::size_t bytes, std::size_t bucket, std::size_t part, Unit& unit);
  void reduce(Inlet& records, std::size_t count, std::size_t bytes, const Place& place, Unit& unit);
  /// Of a `part` of a bucket that starts with `records`.
  [[nodiscard]] Place place_of(Records records, std::size_t bucket, std::size_t part) const;
  void add(Chain pairs, std::size_t groups, const Place& place, Unit& unit);

  /// While there are `partitions`, slices go to them unreduced.
  void divert_to(SpillPartitions* partitions) { diverted_ = partitions; }
  /// What follows comes after all so far, and is this `share` of the job's records.
  void begin_batch(double share);

  /// Each of these buckets is then skipped, before any is finished, or else finished once all its parts are added.
  void expect(std::size_t buckets);
  void skip_bucket(std::size_t bucket);
  void finish_bucket(std::size_t bucket, Unit& unit);

  /// With the groups and partitions of its statistics.
  void move_to(ResultData& result);

 private:
  class Output;

  struct Part {
    Place place;
    Chain pairs;
    ResultPage spilled{};  ///< Instead.
  };

  void mark_finished(std::size_t bucket);
  std::vector<Part> take_finished_parts();
  void lay_out(std::vector<Part> parts, const std::vector<std::size_t>& numbers, std::shared_ptr<ResultFile> file,
               ResultData& result) const;
  [[nodiscard]] bool must_spill(std::size_t bytes) const;
  [[nodiscard]] std::size_t partitions() const;
  [[nodiscard]] std::vector<std::size_t> partition_of_each_part() const;

  JobContext& context_;
  SpillPartitions* diverted_ = nullptr;
  std::size_t batch_ = 0;
  double share_before_ = 0;
  double share_ = 1;
  PieceConsumer consumer_;

  std::mutex mutex_;
  std::vector<bool> finished_;  // For each bucket.
  std::size_t first_unfinished_ = 0;
  bool consuming_ = false;
  std::vector<Part> parts_;
  std::size_t groups_ = 0;
  std::size_t kept_bytes_ = 0;
  std::shared_ptr<ResultFile> file_;
};

}  // namespace octad::detail
