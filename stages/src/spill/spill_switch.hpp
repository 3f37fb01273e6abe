#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>

#include "grouping/grouper.hpp"
#include "job/block_sink.hpp"
#include "job/job_config.hpp"
#include "reduce/reducer.hpp"
#include "scheduler/tickets.hpp"
#include "spill/spill_partitions.hpp"
#include "spill/spill_stage.hpp"

namespace octad::detail {

/// Stands between map and partition. It passes blocks on to be grouped in memory until the job nears its memory bound,
/// and from then on writes them all to spill partitions on disk.
class SpillSwitch final : public Stage, public BlockSink {
 public:
  SpillSwitch(const JobConfig& config, Workspaces& workspaces, const TempFolder& folder,
              std::unique_ptr<Grouper> in_memory, Reducer& reducer, SpillStage& spilled);

  void accept_batch(Records records, std::size_t /*bytes_to_follow*/, ChainWriter& block, Unit& unit) override {
    partition_.accept_batch(records, block, unit);
  }
  void accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) override;
  void accept_run(Chain records, Unit& unit) override;
  void close(Milestone after, Unit& unit) override;
  [[nodiscard]] bool backed_up() const override { return unwritten_ != 0 || partition_.backed_up(); }

  /// See `Router::grouping`.
  [[nodiscard]] Grouping grouping(const PairCounts& pairs) const;
  /// Writes a block that the partition stage was holding when the job began to spill, or ends an open block.
  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  // The indices of the units that have no ticket: those that end each slot's open block, and the last of all.
  static constexpr std::uint32_t first_open_block = UINT32_MAX / 2;
  static constexpr std::uint32_t all_written = UINT32_MAX;

  [[nodiscard]] bool is_near_bound(const Chain& records, Unit& unit) const;
  void end_open_block(std::uint32_t slot, Unit& unit);
  void close_next(Unit& unit);
  void begin_to_spill(const Chain& records, Unit& unit);

  const JobConfig& config_;
  Workspaces& workspaces_;
  TempFolder folder_;
  Reducer& reducer_;
  SpillStage& spilled_;
  std::unique_ptr<Grouper> in_memory_;  // Freed once all records are on disk, which is after map has ended.
  PartitionStage& partition_;           // The first of those stages.

  std::mutex mutex_;                          // Until the job spills, only a device's runs take it.
  std::unique_ptr<SpillPartitions> on_disk_;  // Set once, under the lock.
  Tickets<UnpartitionedBlock> withdrawn_;
  std::atomic<std::size_t> unwritten_ = 0;  // The withdrawn blocks that are not on disk yet.
  std::atomic<std::size_t> open_blocks_ = 0;
  Milestone map_end_{};
};

}  // namespace octad::detail
