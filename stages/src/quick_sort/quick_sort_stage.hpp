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

/// Stage 3: sorts each bufferful of a bucket into a run, and hands that to the merge-sort stage. What the
/// bucket has of runs that map found becomes one more run, usually by just joining them. A bucket of many
/// bufferfuls is first partitioned by ranges, so that its runs need no merging.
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
    std::size_t bucket = 0;    ///< The job's. The records may be in a bucket of the second level.
    std::size_t position = 0;  ///< The run's, among the bucket's runs in all waves.
    std::size_t runs = 0;  ///< Set only for a bucket's first unit in a wave: one for each part, and one for run slices.
    bool is_first = false;
  };

  [[nodiscard]] std::size_t parts_of(const Wave& wave, std::size_t bucket) const;
  void open_bucket(const Work& first, Unit& unit);
  void sort_by_ranges(const BucketPart& whole, Unit& unit);
  Chain sort_part(const BucketPart& work, Unit& unit);
  Chain join(const std::vector<RunSlice>& runs, Unit& unit);
  Chain merge(std::span<const Slices> runs, std::size_t bytes, Unit& unit) const;
  Chain sort(Slices slices, std::size_t bytes, Unit& unit);

  const JobConfig& config_;
  Workspaces& workspaces_;
  MergeSortStage& merge_sort_;
  Collector& collector_;
  std::vector<std::size_t> runs_;  // How many runs each bucket has had.
  Tickets<Work> tickets_;
};

}  // namespace octad::detail
