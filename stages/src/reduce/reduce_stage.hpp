#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "job/job_context.hpp"
#include "records/cuts.hpp"
#include "records/sorted_run.hpp"
#include "result/collector.hpp"
#include "scheduler/tickets.hpp"

namespace octad::detail {

/// Stage 5 of sort grouping: reduces a bucket's one run, in parts that end where keys do. A map-only job has nothing
/// to reduce; its units only lay the pairs out, which in the paper is the last step of merge-sort.
class ReduceStage final : public Stage {
 public:
  ReduceStage(JobContext& context, Collector& collector)
      : Stage(context.shape.map_only() ? UnitKind::merge_sort : UnitKind::reduce),
        context_(context),
        collector_(collector) {}

  void start(std::size_t bucket, SortedRun run, Unit& unit);
  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  struct Reduction {
    SortedRun run;
    Cuts cuts;
    std::size_t bucket = 0;
    std::size_t parts = 1;
    std::atomic<std::size_t> unfinished_parts = 0;
  };

  struct Work {
    std::shared_ptr<Reduction> reduction;
    std::size_t part = 0;
  };

  [[nodiscard]] std::size_t part_start(Reduction& reduction, std::size_t part) const;

  JobContext& context_;
  Collector& collector_;
  Tickets<Work> tickets_;
};

}  // namespace octad::detail
