#pragma once

#include <atomic>
#include <cstddef>
#include <memory>

#include "job/job_config.hpp"
#include "records/cuts.hpp"
#include "records/sorted_run.hpp"
#include "reduce/reducer.hpp"
#include "scheduler/tickets.hpp"

namespace octad::detail {

/// Stage 5 of sort grouping: reduces a bucket's one remaining run, in parts that end where keys do. A map-only job has
/// nothing to reduce. Its units only lay the pairs out, which in the paper is the last step of merge-sort.
class ReduceStage final : public Stage {
 public:
  ReduceStage(const JobConfig& config, Reducer& reducer)
      : Stage(config.shape.map_only() ? UnitKind::merge_sort : UnitKind::reduce), config_(config), reducer_(reducer) {}

  void open(const BucketLayout& layout) { layout_ = layout; }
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

  const JobConfig& config_;
  Reducer& reducer_;
  BucketLayout layout_;
  Tickets<Work> tickets_;
};

}  // namespace octad::detail
