#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

#include "algorithms/distinct_sketch.hpp"
#include "job/job_config.hpp"
#include "job/job_counters.hpp"
#include "job/wave.hpp"
#include "merge_sort/merge_sort_stage.hpp"
#include "partition/partitioned_sink.hpp"
#include "quick_sort/quick_sort_stage.hpp"
#include "reduce/hash_reduce_stage.hpp"
#include "result/collector.hpp"

namespace octad::detail {

/// Gathers partitioned blocks into waves, and sends each wave down one of two routes.
///
/// - Sort grouping is quick-sort, merge-sort and reduce. A wave starts when its buckets fill a run each.
/// - Hash grouping is one table for each bucket. A wave starts before map has ended only if folding it frees memory.
class Router final : public PartitionedSink {
 public:
  Router(const JobConfig& config, QuickSortStage& quick_sort, MergeSortStage& merge_sort, HashReduceStage& hash_reduce,
         Collector& collector);

  void open(const BucketLayout& layout) override;
  void add(Block block, const DistinctSketch* keys, Unit& unit) override;
  void add(std::vector<RunSlice> slices) override;
  void add_run(SortedRun run, Unit& unit) override;
  void close(UnitId after, Unit& unit) override;
  void update(Forecast& forecast, std::size_t least_bytes) override;
  [[nodiscard]] bool backed_up() const override { return live_waves_->load(std::memory_order_relaxed) > 1; }

  /// See `HashReduceStage::FoldEnded`.
  void fold_ended(UnitId folds, Unit& unit);
  /// Which grouping did most of the work, once the job has ended. The early tables and arrays count as hash grouping.
  [[nodiscard]] Grouping grouping(const PairCounts& pairs) const;

 private:
  void advance(Unit& unit);
  [[nodiscard]] std::size_t estimated_keys() const;
  [[nodiscard]] bool fills_runs() const;
  [[nodiscard]] bool worth_folding() const;
  [[nodiscard]] bool should_sort() const;
  [[nodiscard]] bool tables_fit() const;
  std::shared_ptr<Wave> cut_wave(Recorder& recorder);

  const JobConfig& config_;
  QuickSortStage& quick_sort_;
  MergeSortStage& merge_sort_;
  HashReduceStage& hash_reduce_;
  Collector& collector_;
  /// The waves that have started and are still in use. It is shared, since a stopped job's waves outlive the router.
  std::shared_ptr<std::atomic<std::size_t>> live_waves_ = std::make_shared<std::atomic<std::size_t>>(0);

  std::mutex mutex_;
  std::unique_ptr<Wave> wave_;  // The one that is gathering blocks.
  std::size_t records_ = 0;     // The records of all waves so far.
  std::size_t given_runs_ = 0;
  bool of_runs_ = false;
  DistinctSketch keys_;
  bool sketched_ = false;
  bool folded_ = false;   // Whether any wave has taken the hash route.
  bool folding_ = false;  // Whether one is on it now.
  bool closed_ = false;
  bool sorted_ = false;  // Whether the sort route has been chosen.
  UnitId map_end_ = 0;
  UnitId last_folds_ = 0;
};

}  // namespace octad::detail
