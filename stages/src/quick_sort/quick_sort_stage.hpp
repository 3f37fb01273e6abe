#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "job/job_config.hpp"
#include "job/wave.hpp"
#include "merge_sort/merge_sort_stage.hpp"
#include "result/collector.hpp"
#include "scheduler/tickets.hpp"

namespace octad::detail {

/// Stage 3: sorts each bufferful of a bucket into a run, and hands that to the merge-sort stage.
class QuickSortStage final : public Stage {
 public:
  QuickSortStage(const JobConfig& config, Workspaces& workspaces, MergeSortStage& merge_sort, Collector& collector)
      : Stage(UnitKind::quick_sort),
        config_(config),
        workspaces_(workspaces),
        merge_sort_(merge_sort),
        collector_(collector) {}

  /// Makes a wave's first units ready. Calls must not overlap.
  void start(const std::shared_ptr<Wave>& wave, Unit& unit);
  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  struct Work {
    BucketPart records;
    std::size_t earlier_runs = 0;  ///< The runs that its bucket had in earlier waves.
  };

  Chain sort(const BucketPart& work, Unit& unit);

  const JobConfig& config_;
  Workspaces& workspaces_;
  MergeSortStage& merge_sort_;
  Collector& collector_;
  std::vector<std::size_t> runs_;  // How many runs each bucket has had.
  Tickets<Work> tickets_;
};

}  // namespace octad::detail
