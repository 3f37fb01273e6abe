#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "grouping/grouper.hpp"
#include "job/block_sink.hpp"
#include "job/job_context.hpp"
#include "partition/open_block.hpp"
#include "result/collector.hpp"
#include "scheduler/tickets.hpp"
#include "spill/spill_partitions.hpp"
#include "spill/spill_stage.hpp"

namespace octad::detail {

/// Passes blocks on to be grouped in memory, or once that is full, all of them to piles on disk.
class SpillSwitch final : public Stage, public BlockSink {
 public:
  SpillSwitch(JobContext& context, Collector& collector);

  void accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) override;
  void accept_batch(Records records, std::size_t bytes_to_follow, ChainWriter& block, Unit& unit) override;
  void accept_run(Chain records, Unit& unit) override;
  void close(UnitId after, Unit& unit) override;
  [[nodiscard]] bool backed_up() const override { return unwritten_ != 0 || in_memory_->partition.backed_up(); }
  [[nodiscard]] std::size_t distinct_keys() const override { return in_memory_->partition.distinct_keys(); }

  /// As in `Router`.
  [[nodiscard]] Grouping grouping(std::size_t pairs) const;
  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  static constexpr std::uint32_t all_written = UINT32_MAX;  // No ticket.

  void open(OpenBlock& block, Unit& unit);
  void seal(OpenBlock& block, ChainWriter& missed, Unit& unit);
  bool spills(const Chain& records, Unit& unit);
  void overflow(const Chain& records, Unit& unit);

  JobContext& context_;
  Collector& collector_;
  std::mutex mutex_;
  std::unique_ptr<Grouper> in_memory_;
  std::vector<std::unique_ptr<OpenBlock>> open_blocks_;  // For each slot, if the job may have any.
  std::unique_ptr<SpillPartitions> partitions_;
  Tickets<PartitionStage::Unpartitioned> withdrawn_;
  std::atomic<std::size_t> unwritten_ = 0;  // Of those.
  SpillStage spilled_;
};

}  // namespace octad::detail
