#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "job/job_config.hpp"
#include "job/wave.hpp"
#include "reduce/reducer.hpp"
#include "result/collector.hpp"
#include "scheduler/tickets.hpp"

namespace octad::detail {

/// Stage 5 of hash grouping: groups a bucket in one hash table, and reduces it. In a wave that is not the last, and for
/// the parts of a bucket with a hot key, it only folds: it combines the records, and keeps them for a later unit.
class HashReduceStage final : public Stage {
 public:
  /// Called when a wave other than the last has been folded, with the join of its units. Only then may the next
  /// wave start.
  using FoldEnded = std::function<void(Milestone, Unit&)>;

  HashReduceStage(const JobConfig& config, Workspaces& workspaces, Reducer& reducer, Collector& collector,
                  FoldEnded fold_ended);

  void start(const std::shared_ptr<Wave>& wave, std::size_t distinct_keys, Unit& unit);
  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  struct Folded {
    Chain records;
    Milestone producer{};
  };

  struct Bucket {
    std::vector<Folded> folded;  // In input order.
    std::atomic<std::size_t> unfinished_parts = 0;
  };

  [[nodiscard]] std::size_t parts_of(const Wave& wave, std::size_t bucket) const;
  void fold_part(const BucketPart& work, Unit& unit);
  void finish_bucket(const BucketPart& work, Unit& unit);

  [[nodiscard]] Milestone folds_so_far(Recorder& recorder) const;
  HashTable& fill_table(const BucketSlices& slices, std::uint32_t* groups, Unit& unit);
  Folded fold(const BucketSlices& slices, Unit& unit);
  void reduce_combined(const BucketSlices& slices, std::size_t bucket, Unit& unit);
  void reduce_groups(const BucketSlices& slices, const BucketPart& work, Unit& unit);
  void reduce_in_order(std::span<const SortEntry> entries, std::size_t bytes, std::size_t bucket, Unit& unit);

  const JobConfig& config_;
  Workspaces& workspaces_;
  Reducer& reducer_;
  Collector& collector_;
  FoldEnded fold_ended_;
  std::vector<Bucket> buckets_;
  std::size_t keys_per_bucket_ = 0;
  std::size_t record_bytes_ = config_.shape.record.size;  // The mean, with strings.
  std::atomic<std::size_t> unfinished_buckets_ = 0;
  Tickets<BucketPart> tickets_;
};

}  // namespace octad::detail
