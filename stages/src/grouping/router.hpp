#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>

#include "algorithms/distinct_sketch.hpp"
#include "job/classifier.hpp"
#include "job/job_context.hpp"
#include "job/wave.hpp"
#include "merge_sort/merge_sort_stage.hpp"
#include "partition/open_block.hpp"
#include "quick_sort/quick_sort_stage.hpp"
#include "reduce/hash_reduce_stage.hpp"
#include "reduce/reduce_stage.hpp"
#include "result/collector.hpp"

namespace octad::detail {

/// Gathers partitioned blocks into waves, and sends each down one of the two routes:
///   sort: quick-sort, merge-sort, reduce. A wave starts when its buckets fill a run each.
///   hash: one table a bucket. A wave starts before the end only if folding it frees memory.
class Router {
 public:
  Router(JobContext& context, Collector& collector);

  void open(const Classifier& classifier);
  void add(Block block, const DistinctSketch* keys, Unit& unit);
  /// Brings it up to date, if the current wave has enough blocks.
  void update(Forecast& forecast);
  /// Instead of blocks, for the only bucket.
  void add_run(SortedRun run, Unit& unit);
  /// No more blocks will come.
  void close(UnitId after, Unit& unit);

  /// Waves whose blocks are still in use.
  [[nodiscard]] std::size_t waiting_waves() const { return waiting_waves_.load(std::memory_order_relaxed); }
  [[nodiscard]] std::size_t counted_keys() {
    const std::lock_guard lock(mutex_);
    return sketched_ ? distinct_keys() : 0;
  }
  /// At the end, for `automatic`: the grouping that did most of the work on `pairs` emitted pairs.
  [[nodiscard]] Grouping grouping(std::size_t pairs) const;

 private:
  void advance(Unit& unit);
  void fold_ended(UnitId folds, Unit& unit);
  [[nodiscard]] std::size_t distinct_keys() const;
  [[nodiscard]] bool fills_runs() const;
  [[nodiscard]] bool worth_folding() const;
  [[nodiscard]] bool should_sort() const;
  [[nodiscard]] bool tables_fit() const;
  std::shared_ptr<Wave> cut_wave();

  JobContext& context_;
  Collector& collector_;
  std::atomic<std::size_t> waiting_waves_ = 0;  // Before the stages, which hold waves.
  ReduceStage reduce_;
  MergeSortStage merge_sort_;
  QuickSortStage quick_sort_;
  HashReduceStage hash_reduce_;

  std::mutex mutex_;
  std::unique_ptr<Wave> wave_;
  std::size_t records_ = 0;  // In all waves so far.
  std::size_t given_runs_ = 0;
  DistinctSketch keys_;
  bool sketched_ = false;
  bool folded_ = false;
  bool folding_ = false;
  bool closed_ = false;
  bool sorted_ = false;  // It took the sort route.
  UnitId map_end_ = 0;
  UnitId last_folds_ = 0;
};

}  // namespace octad::detail
