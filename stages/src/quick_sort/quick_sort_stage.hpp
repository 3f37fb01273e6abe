#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include "job/job_context.hpp"
#include "job/wave.hpp"
#include "merge_sort/merge_sort_stage.hpp"
#include "result/collector.hpp"
#include "scheduler/tickets.hpp"

namespace octad::detail {

/// Stage 3: sorts each bufferful of a bucket into a run.
class QuickSortStage final : public Stage {
 public:
  QuickSortStage(JobContext& context, MergeSortStage& merge_sort, Collector& collector)
      : Stage(UnitKind::quick_sort), context_(context), merge_sort_(merge_sort), collector_(collector) {}

  /// One wave at a time.
  void start(const std::shared_ptr<Wave>& wave, Unit& unit);
  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  struct Work {
    BucketPart bucket_part;
    std::size_t earlier_runs = 0;  ///< Of its bucket, in earlier waves.
  };

  Chain sort(const BucketPart& bucket_part, Unit& unit);

  JobContext& context_;
  MergeSortStage& merge_sort_;
  Collector& collector_;
  std::vector<std::size_t> runs_;  // Of each bucket, so far.
  Tickets<Work> tickets_;
};

}  // namespace octad::detail
