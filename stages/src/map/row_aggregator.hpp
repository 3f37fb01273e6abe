#pragma once

#include <cstddef>
#include <deque>
#include <memory>
#include <vector>

#include "algorithms/hash_table.hpp"
#include "job/job_config.hpp"
#include "map/block_builder.hpp"
#include "map/leftovers.hpp"
#include "map/trial_pace.hpp"

namespace octad::detail {

/// Adds up one worker's rows. Its table takes the first keys, which are likely to be the frequent ones. The rows of
/// other keys are deferred in buckets, whose totals fit the cache, until map ends or they take more memory than their
/// totals would.
class RowAggregator {
 public:
  RowAggregator(const JobConfig& config, const RowType& type, BlockBuilder& next, Memory memory);

  [[nodiscard]] std::size_t row_size() const { return deferred_.type.kernels->type.size; }
  /// Takes a batch, which it may overwrite.
  void add(std::byte* batch, std::size_t count);
  /// Passes its totals on, and leaves the other buckets' rows to be folded with the other workers'.
  void drain(Leftovers& leftovers);

 private:
  void defer(Records rows);
  void fold_deferred();
  /// Adds a bucket's rows to its totals.
  HashTable& fold(std::size_t bucket);
  void pass_on_totals(std::size_t bucket);
  void pass_on(HashTable& table, std::size_t more_bytes);

  const JobConfig& config_;
  BlockBuilder& next_;
  Memory memory_;
  HashTable table_;
  TrialPace sifting_;

  const std::size_t most_bytes_;
  DeferredRows deferred_;
  std::deque<ChainWriter> writers_;  // One for each bucket, from the first row that is deferred.
  std::vector<Outlet*> outlets_;
  std::vector<std::unique_ptr<HashTable>> totals_;  // Null for a bucket that has none.
  std::size_t rows_to_check_ = 0;  // The rows that may be deferred before their size is looked at again.
  std::size_t fold_bytes_;         // The size at which they may be folded.
};

}  // namespace octad::detail
