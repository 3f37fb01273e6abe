#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "algorithms/distinct_sketch.hpp"
#include "grouping/wave_builder.hpp"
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
///
/// It has no lock. One unit at a time decides, and the others leave it a request to decide again.
class Router final : public PartitionedSink {
 public:
  Router(const JobConfig& config, QuickSortStage& quick_sort, MergeSortStage& merge_sort, HashReduceStage& hash_reduce,
         Collector& collector);

  void open(const BucketLayout& layout) override;
  void add(Block block, const DistinctSketch* keys, Unit& unit) override;
  void add(std::vector<RunSlice> slices, const Unit& unit) override;
  void add_run(SortedRun run, Unit& unit) override;
  void close(Milestone after, Unit& unit) override;
  void update(Forecast& forecast, std::size_t least_bytes) override;
  [[nodiscard]] bool backed_up() const override { return live_waves_->load(std::memory_order_relaxed) > 1; }

  /// See `HashReduceStage::FoldEnded`.
  void fold_ended(Milestone folds, Unit& unit);
  /// Which grouping did most of the work, once the job has ended. The early tables and arrays count as hash grouping.
  [[nodiscard]] Grouping grouping(const PairCounts& pairs) const;

 private:
  void advance(Unit& unit);
  void start_due_wave(Unit& unit);
  [[nodiscard]] std::size_t estimated_keys() const;
  [[nodiscard]] bool fills_runs() const;
  [[nodiscard]] bool worth_folding() const;
  [[nodiscard]] bool should_sort(const Wave& last) const;
  [[nodiscard]] bool tables_fit(const Wave& wave) const;
  std::shared_ptr<Wave> share(std::unique_ptr<Wave> wave);

  const JobConfig& config_;
  QuickSortStage& quick_sort_;
  MergeSortStage& merge_sort_;
  HashReduceStage& hash_reduce_;
  Collector& collector_;
  /// The waves that have started and are still in use. It is shared, since a stopped job's waves outlive the router.
  std::shared_ptr<std::atomic<std::size_t>> live_waves_ = std::make_shared<std::atomic<std::size_t>>(0);

  std::unique_ptr<WaveBuilder> next_;
  std::atomic<std::size_t> records_ = 0;  // The records of all waves so far.
  SharedSketch keys_;
  std::atomic<bool> sketched_ = false;
  std::size_t given_runs_ = 0;
  std::atomic<bool> closed_ = false;
  Milestone map_end_{};                // Set before `closed_`.
  std::atomic<bool> folding_ = false;  // Whether a wave is on the hash route now.
  Milestone last_folds_{};             // Set before `folding_` is cleared.

  std::atomic<std::size_t> requests_ = 0;  // These belong to the unit that raises this from 0.
  bool folded_ = false;                    // Whether any wave has taken the hash route.
  bool sorted_ = false;                    // Whether the sort route has been chosen.
  bool ended_ = false;
};

}  // namespace octad::detail
