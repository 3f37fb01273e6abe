#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "job/block.hpp"
#include "job/block_sink.hpp"
#include "job/classifier.hpp"
#include "job/job_config.hpp"
#include "job/job_counters.hpp"
#include "job/workspace.hpp"
#include "partition/open_block.hpp"
#include "partition/partitioned_sink.hpp"
#include "scheduler/tickets.hpp"

namespace octad::detail {

/// Stage 2: orders map's output by bucket, in one of three ways.
///
/// - A whole block is given to a partition unit, which runs a counting sort. The first blocks are held back until they
///   show how many buckets are needed and, for sorted output, where their ranges lie.
/// - Once a few blocks have shown the buckets' sizes, each batch goes straight into its worker's `OpenBlock`. Most
///   records of a large job go this way, inside their map unit.
/// - While most blocks are runs, all are held until map ends. Then the buckets are ranges, and a run is only cut.
class PartitionStage final : public Stage, public BlockSink {
 public:
  static constexpr std::size_t hold_all = SIZE_MAX;

  struct Options {
    std::size_t partitions = 0;  ///< 0 lets the stage choose.
    std::size_t least_held = 0;  ///< It waits for this many bytes, or to be closed, before it chooses the buckets.
  };

  PartitionStage(const JobConfig& config, Workspaces& workspaces, const Progress& progress, const Job& job,
                 PartitionedSink& next, Options options);

  void accept_batch(Records records, std::size_t bytes_to_follow, ChainWriter& block, Unit& unit) override;
  void accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) override;
  void accept_run(Chain records, Unit& unit) override;
  void close(UnitId after, Unit& unit) override;
  [[nodiscard]] bool backed_up() const override;

  /// Ends the open blocks once map has ended. Records that cannot stay in one go to `rest`.
  void end_open_blocks(BlockSink& rest, Unit& unit);

  /// Prepares for the job to spill: returns the blocks that are being held back, and seals no open block from now on.
  /// The caller makes sure that `accept` is neither running nor called again.
  std::vector<UnpartitionedBlock> withdraw();
  /// Whether the buckets have been chosen. If so, the stage must be closed even after `withdraw`.
  [[nodiscard]] bool has_begun() const { return classifier_ != nullptr; }

  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  void open(OpenBlock& block, Unit& unit);
  void end(OpenBlock& block, ChainWriter& missed, Unit& unit);
  void begin(double fraction_seen, Unit& unit, bool in_runs = false);
  [[nodiscard]] bool keys_drift() const;
  [[nodiscard]] bool is_cut(const UnpartitionedBlock& input) const;
  void dispatch(UnpartitionedBlock input, Unit& unit);
  void partition(UnpartitionedBlock input, Unit& unit);
  void finish_one(Unit& unit);

  const JobConfig& config_;
  Workspaces& workspaces_;
  const Progress& progress_;
  const Job& job_;
  PartitionedSink& next_;
  std::size_t partitions_;
  std::size_t hold_bytes_;

  std::mutex mutex_;
  std::vector<UnpartitionedBlock> held_;
  std::size_t held_bytes_ = 0;
  std::size_t held_run_bytes_ = 0;
  bool withdrawn_ = false;
  std::unique_ptr<const Classifier> classifier_;  // Set once, under the lock.

  std::vector<std::unique_ptr<OpenBlock>> open_blocks_;  // By slot. Empty in a job that must not have any.
  UnitId classifier_unit_ = 0;
  UnitId map_end_ = 0;
  Tickets<UnpartitionedBlock> tickets_;
  std::atomic<std::size_t> unfinished_ = 1;  // Its units, and one for the map stage.
};

}  // namespace octad::detail
