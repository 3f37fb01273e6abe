#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "grouping/grouper.hpp"
#include "job/job_context.hpp"
#include "result/collector.hpp"
#include "scheduler/tickets.hpp"
#include "spill/spill_partitions.hpp"

namespace octad::detail {

/// Groups what has been spilled, a batch of piles at a time, by the same stages as a job that fits in memory. A pile
/// that is too large is sampled and split again. All workers share each step, and the next begins when they are done.
class SpillStage final : public Stage {
 public:
  SpillStage(JobContext& context, Collector& collector)
      : Stage(UnitKind::partition), context_(context), collector_(collector) {}

  /// While no other unit runs.
  void start(std::unique_ptr<SpillPartitions> partitions, Unit& unit);
  void execute(std::uint32_t ticket, Unit& unit) override;

  /// The one that most records went by.
  [[nodiscard]] Grouping grouping() const {
    return 2 * sorted_records_ > grouped_records_ ? Grouping::sort : Grouping::hash;
  }

 private:
  using Step = std::function<void(Unit&)>;
  /// Takes a piece of the batch, and a number that says where it comes among the others.
  using Consumer = std::function<void(Chain, std::size_t, Unit&)>;

  struct Split {
    std::unique_ptr<SpillPartitions> partitions;
    std::size_t count = 0;           ///< Of the pile that it was split from.
    SpillPartitions::Batch batch{};  ///< The last one that was taken.
  };

  void then(Step step);
  void take_next_batch(Unit& unit);
  void group(Unit& unit, bool one_key);
  void sample(Unit& unit);
  void split(std::size_t count, Unit& unit);
  void finish_one_key(Unit& unit);
  Chain fold(const Chain& records, Unit& unit) const;

  void read_batch(std::size_t piece_bytes, Consumer consumer, Unit& unit);
  void read_later(std::size_t first, std::size_t last, std::size_t parts, Unit& unit);
  void read_blocks(std::size_t first, std::size_t last, Unit& unit);

  [[nodiscard]] SpillPartitions& partitions() const { return *splits_.back().partitions; }
  [[nodiscard]] const SpillPartitions::Batch& batch() const { return splits_.back().batch; }

  JobContext& context_;
  Collector& collector_;
  Tickets<Step> steps_;
  std::vector<Split> splits_;  // Each is of a pile of one before it.
  std::size_t total_bytes_ = 0;
  std::size_t grouped_records_ = 0;
  std::size_t sorted_records_ = 0;

  // Of the current step.
  std::size_t piece_bytes_ = 0;
  Consumer consumer_;
  std::unique_ptr<Grouper> grouper_;
  std::unique_ptr<SpillPartitions> smaller_;
  std::mutex sample_mutex_;
  Chain sample_;
  std::atomic<std::size_t> records_seen_ = 0;
};

}  // namespace octad::detail
