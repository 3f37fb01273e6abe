#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <vector>

#include "job/block.hpp"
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
class PartitionStage final : public Stage {
 public:
  static constexpr std::size_t hold_all = SIZE_MAX;

  struct Options {
    std::size_t partitions = 0;  ///< 0 lets the stage choose.
    std::size_t least_held = 0;  ///< It waits for this many bytes, or to be closed, before it chooses the buckets.
  };

  PartitionStage(const JobConfig& config, Workspaces& workspaces, const Progress& progress, const Job& job,
                 PartitionedSink& next, Options options);

  // These are as in `BlockSink`, but `accept` returns false, and leaves the block, after `withdraw`. The caller of
  // `accept_run` makes sure that it runs alone, and before any `withdraw`.
  void accept_batch(Records records, ChainWriter& block, Unit& unit);
  bool accept(UnpartitionedBlock& input, std::size_t bytes_to_follow, Unit& unit);
  void accept_run(Chain records, Unit& unit);
  void close(Milestone after, Unit& unit);
  [[nodiscard]] bool backed_up() const;

  // Once map has ended, each slot's open block is ended. That returns the records that cannot stay in it.
  [[nodiscard]] std::vector<std::uint32_t> slots_with_open_blocks() const;
  Chain end_open_block(std::uint32_t slot, Unit& unit);

  /// Prepares for the job to spill: returns the blocks that are being held back, and takes no more.
  std::vector<UnpartitionedBlock> withdraw();
  /// After `withdraw`: whether some blocks have been kept. If so, the stage must still be closed.
  [[nodiscard]] bool has_begun() const { return has_begun_; }

  void execute(std::uint32_t ticket, Unit& unit) override;

 private:
  struct Held {
    void add(UnpartitionedBlock input);
    [[nodiscard]] Slices slices() const;

    std::vector<UnpartitionedBlock> blocks;
    std::size_t count = 0;
    std::size_t bytes = 0;
    std::size_t run_bytes = 0;
  };

  void open(OpenBlock& block, Unit& unit);
  void end(OpenBlock& block, ChainWriter& missed, Unit& unit);
  bool enter();
  bool hold_again(Held& seen);
  void begin(Held seen, double fraction_seen, Milestone after, Unit& unit, bool in_runs = false);
  [[nodiscard]] bool keys_drift(const Held& seen) const;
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

  MeteredLock lock_{SharedLock::partition};
  std::size_t hold_bytes_;
  Held held_;
  bool has_begun_ = false;  // Whether a unit is choosing the buckets, or has done so.
  std::atomic<bool> withdrawn_ = false;
  std::atomic<bool> has_classifier_ = false;
  std::unique_ptr<const Classifier> classifier_;

  std::vector<std::unique_ptr<OpenBlock>> open_blocks_;  // By slot. Empty in a job that must not have any.
  Milestone classifier_unit_{};
  Milestone map_end_{};
  Tickets<UnpartitionedBlock> tickets_;
  std::atomic<std::size_t> unfinished_ = 1;  // Its units, the calls that have entered, and one for the map stage.
};

}  // namespace octad::detail
