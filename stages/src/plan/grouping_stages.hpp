#pragma once

#include <cstddef>

#include "grouping/grouper.hpp"
#include "grouping/router.hpp"
#include "merge_sort/merge_sort_stage.hpp"
#include "partition/partition_stage.hpp"
#include "quick_sort/quick_sort_stage.hpp"
#include "reduce/hash_reduce_stage.hpp"
#include "reduce/reduce_stage.hpp"

namespace octad::detail {

/// Links the stages that group records in memory:
///
///     partition → router ┬→ quick-sort → merge-sort → reduce ┬→ reducer
///                        └→ hash reduce ─────────────────────┘
class GroupingStages final : public Grouper {
 public:
  GroupingStages(const Job& job, const JobConfig& config, const Progress& progress, Workspaces& workspaces,
                 Reducer& reducer, Collector& collector, PartitionStage::Options options)
      : reduce_(config, reducer),
        merge_sort_(config, workspaces, reduce_),
        quick_sort_(config, workspaces, merge_sort_, collector),
        hash_reduce_(config, workspaces, reducer, collector,
                     [this](Milestone folds, Unit& unit) { router_.fold_ended(folds, unit); }),
        router_(config, quick_sort_, merge_sort_, hash_reduce_, collector),
        partition_(config, workspaces, progress, job, router_, options) {}

  PartitionStage& partition() override { return partition_; }
  [[nodiscard]] Grouping grouping(const PairCounts& pairs) const override { return router_.grouping(pairs); }

 private:
  ReduceStage reduce_;
  MergeSortStage merge_sort_;
  QuickSortStage quick_sort_;
  HashReduceStage hash_reduce_;
  Router router_;
  PartitionStage partition_;
};

}  // namespace octad::detail
