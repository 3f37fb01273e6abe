#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "grouping/grouper.hpp"
#include "job/job_config.hpp"
#include "reduce/reducer.hpp"
#include "result/collector.hpp"
#include "scheduler/tickets.hpp"
#include "spill/spill_partitions.hpp"

namespace octad::detail {

/// Groups what has been spilled, a round of spill partitions at a time, with the same stages as a job that fits in
/// memory. A partition that is too large is sampled and split again. All workers share each step, and the next step
/// begins when they are done.
class SpillStage final : public Stage {
 public:
  SpillStage(Job& job, const JobConfig& config, Workspaces& workspaces, const TempFolder& folder,
             MakeGrouper make_grouper, Reducer& reducer, Collector& collector);

  /// No other unit may be running.
  void start(std::unique_ptr<SpillPartitions> partitions, Unit& unit);
  void execute(std::uint32_t ticket, Unit& unit) override;

  /// The grouping that most records went through.
  [[nodiscard]] Grouping grouping() const {
    return 2 * sorted_records_ > grouped_records_ ? Grouping::sort : Grouping::hash;
  }

 private:
  using Step = std::function<void(Unit&)>;
  /// Takes a piece of the round, and a number that says where it comes among the other pieces.
  using Consumer = std::function<void(Chain, std::size_t, Unit&)>;

  struct Split {
    std::unique_ptr<SpillPartitions> partitions;
    std::size_t count = 0;           ///< The number of records in the partition that was split.
    SpillPartitions::Round round{};  ///< The last round that was taken.
  };

  [[nodiscard]] std::size_t own_partitions() const;
  void begin_round();
  void then(Step step);
  void take_next_round(Unit& unit);
  void group(Unit& unit, bool one_key);
  void sample(Unit& unit);
  void split(std::size_t count, Unit& unit);
  void finish_one_key(Unit& unit);
  Chain fold(const Chain& records, Unit& unit) const;

  void read_round(std::size_t piece_bytes, Consumer consumer, Unit& unit);
  void read_later(std::size_t first, std::size_t last, std::size_t parts, Unit& unit);
  void read_blocks(std::size_t first, std::size_t last, Unit& unit);

  [[nodiscard]] SpillPartitions& partitions() const { return *splits_.back().partitions; }
  [[nodiscard]] const SpillPartitions::Round& round() const { return splits_.back().round; }

  Job& job_;
  const JobConfig& config_;
  Workspaces& workspaces_;
  TempFolder folder_;
  MakeGrouper make_grouper_;
  Reducer& reducer_;
  Collector& collector_;
  Tickets<Step> steps_;
  std::vector<Split> splits_;  // A stack: each splits a partition of one below it.
  std::size_t total_bytes_ = 0;
  std::size_t grouped_records_ = 0;
  std::size_t sorted_records_ = 0;

  // The state of the current step.
  std::size_t piece_bytes_ = 0;
  Consumer consumer_;
  std::unique_ptr<Grouper> grouper_;
  std::unique_ptr<SpillPartitions> smaller_;
  std::mutex sample_mutex_;
  Chain sample_;
  std::atomic<std::size_t> records_seen_ = 0;
};

}  // namespace octad::detail
