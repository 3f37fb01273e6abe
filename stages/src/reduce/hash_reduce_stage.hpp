#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <vector>

#include "job/job_context.hpp"
#include "job/wave.hpp"
#include "result/collector.hpp"
#include "scheduler/tickets.hpp"

namespace octad::detail {

/// Stage 5 of hash grouping: groups a bucket in one table, and reduces it. Before the last wave, and for the parts of
/// a bucket with a hot key, it only folds: it keeps the combined records for a later unit.
class HashReduceStage final : public Stage {
 public:
  /// Called when a wave other than the last is finished, with its units. Only then may the next one start.
  using FoldEnded = std::function<void(UnitId, Unit&)>;

  HashReduceStage(JobContext& context, Collector& collector, FoldEnded fold_ended);

  void start(const std::shared_ptr<Wave>& wave, std::size_t distinct_keys, Unit& unit);
  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  struct Folded {
    Chain records;
    UnitId producer = 0;
  };

  struct Bucket {
    std::vector<Folded> folded;  // In input order.
    std::atomic<std::size_t> unfinished_parts = 0;
  };

  [[nodiscard]] std::size_t parts_of(const Wave& wave, std::size_t bucket) const;
  void fold_part(const BucketPart& bucket_part, Unit& unit);
  void finish_bucket(const BucketPart& bucket_part, Unit& unit);

  [[nodiscard]] UnitId folds_so_far() const;
  HashTable& fill_table(const BucketSlices& slices, std::uint32_t* groups, Unit& unit);
  Folded fold(const BucketSlices& slices, Unit& unit);
  void reduce_combined(const BucketSlices& slices, std::size_t bucket, Unit& unit);
  void reduce_groups(const BucketSlices& slices, const BucketPart& bucket_part, Unit& unit);
  void reduce_in_order(std::span<const SortEntry> entries, std::size_t bytes, std::size_t bucket, Unit& unit);

  JobContext& context_;
  Collector& collector_;
  FoldEnded fold_ended_;
  std::vector<Bucket> buckets_;
  std::size_t keys_per_bucket_ = 0;
  std::atomic<std::size_t> unfinished_buckets_ = 0;
  Tickets<BucketPart> tickets_;
};

}  // namespace octad::detail
