#pragma once

#include <cstddef>
#include <vector>

#include "algorithms/run_finder.hpp"
#include "job/job_config.hpp"
#include "map/block_builder.hpp"
#include "map/trial_pace.hpp"

namespace octad::detail {

/// Sort grouping's early work on one worker's batches. It combines neighbours that have equal keys. And while the keys
/// come in order or in reverse order, but for a few stragglers, it keeps them as runs that will need no sorting.
class RunBuilder {
 public:
  RunBuilder(const JobConfig& config, BlockBuilder& next, Memory memory);

  /// What is left at the front of a batch for the early table.
  struct Rest {
    std::size_t count = 0;
    /// The pairs by which to judge the table. Those that only repeat their neighbour's key say nothing about it.
    std::size_t pairs = 0;
  };

  Rest take(std::byte* batch, std::size_t all);
  /// Passes on the run that it holds.
  void drain();

 private:
  std::size_t fold_neighbours(std::byte* batch, std::size_t count);
  std::size_t pairs_to_judge_by(std::size_t count, std::size_t all);
  bool start_run(Records batch);
  void extend_run(std::byte* batch, std::size_t count);

  const JobConfig& config_;
  BlockBuilder& next_;
  const bool folds_;
  TrialPace folding_;
  std::size_t strongly_folded_ = 0;  // The records that were left of batches that folded to very few.
  std::size_t single_batches_ = 0;   // The recent batches that had one key, less some for each that had more.

  std::size_t runs_left_;  // How many more runs may end in disorder before it stops looking for them.
  TrialPace finding_;
  RunFinder finder_;
  std::vector<IndexRange> found_;  // The current batch's part of the run.
  ChainWriter run_;
  const std::byte* last_ = nullptr;    // The run's last record.
  const std::byte* recent_ = nullptr;  // The first record that the last batch added to it.
};

}  // namespace octad::detail
