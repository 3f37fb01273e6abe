#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "job/job_config.hpp"
#include "merge_sort/merge_schedule.hpp"
#include "records/cuts.hpp"
#include "records/sorted_run.hpp"
#include "reduce/reduce_stage.hpp"
#include "scheduler/tickets.hpp"

namespace octad::detail {

/// Stage 4: merges a bucket's runs, two at a time, into one. A large merge is cut into units of equal output by merge
/// path, so that the last merge, which the Cell left to its PPE, is as parallel as the first.
class MergeSortStage final : public Stage {
 public:
  MergeSortStage(const JobConfig& config, Workspaces& workspaces, ReduceStage& reduce)
      : Stage(UnitKind::merge_sort), config_(config), workspaces_(workspaces), reduce_(reduce) {}

  void open(const BucketLayout& layout);
  /// Adds a run. `position` is its place among its bucket's runs, in input order.
  void add(std::size_t bucket, std::size_t position, SortedRun run, Unit& unit);
  /// Says that the bucket will have `runs` runs in all.
  void close(std::size_t bucket, std::size_t runs, Unit& unit);

  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  using Schedule = MergeSchedule<SortedRun>;

  struct Bucket {
    std::mutex mutex;
    Schedule schedule;
  };

  struct Merge {
    std::size_t bucket = 0;
    Schedule::Node node;
    SortedRun left;
    SortedRun right;
    mutable Cuts cuts;  // Where each part starts in the left run.
    std::vector<Chain> parts;
    std::vector<Milestone> producers;
    std::atomic<std::size_t> unfinished_parts = 0;
  };

  struct Work {
    std::shared_ptr<Merge> merge;
    std::size_t part = 0;
  };

  void finish(std::size_t bucket, Schedule::Node node, SortedRun run, Unit& unit);
  void take_step(std::size_t bucket, Schedule::Step step, Unit& unit);
  [[nodiscard]] bool in_order(const SortedRun& left, const SortedRun& right) const;
  [[nodiscard]] std::size_t taken_from_left(const Merge& merge, std::size_t output_count) const;
  Chain merge_part(const Merge& merge, std::size_t part, Unit& unit);

  const JobConfig& config_;
  Workspaces& workspaces_;
  ReduceStage& reduce_;
  BucketLayout layout_;
  std::vector<Bucket> buckets_;
  Tickets<Work> tickets_;
};

}  // namespace octad::detail
