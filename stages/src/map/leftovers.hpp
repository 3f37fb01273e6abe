#pragma once

#include <cstddef>
#include <mutex>
#include <vector>

#include "algorithms/hash_table.hpp"
#include "job/job_config.hpp"
#include "map/block_builder.hpp"

namespace octad::detail {

/// One worker's array for a job with `key_range`.
struct DenseTotals {
  Buffer values;
  Buffer present;
};

/// One worker's rows that missed its table, in buckets by their keys' hashes.
struct DeferredRows {
  /// Adds a bucket's rows to `table`, and frees them.
  void fold(std::size_t bucket, HashTable& table, Unit& unit);

  RowType type;
  std::vector<Chain> buckets;
};

/// What the workers hold when map has ended, and fold together instead of each by itself: their dense arrays and their
/// deferred rows. That leaves one record for each key, however many workers there are.
class Leftovers {
 public:
  explicit Leftovers(const JobConfig& config) : config_(config) {}

  // Many units may call these two at once.
  void add(DenseTotals totals);
  void add(DeferredRows rows);

  /// The number of parts that they are folded in, once all have been added.
  [[nodiscard]] std::size_t parts() const { return dense_parts() + row_parts(); }
  /// Many units may call it at once, each for another part.
  void fold(std::size_t part, BlockBuilder& next, Unit& unit);
  void clear();

 private:
  [[nodiscard]] std::size_t dense_parts() const;
  [[nodiscard]] std::size_t row_parts() const;
  void merge_arrays(std::size_t part, BlockBuilder& next, Unit& unit);
  void fold_rows(std::size_t part, BlockBuilder& next, Unit& unit);

  const JobConfig& config_;
  std::mutex mutex_;
  std::vector<DenseTotals> totals_;
  std::vector<DenseArray> arrays_;  // Views of those.
  std::vector<DeferredRows> rows_;
  std::size_t row_bytes_ = 0;
};

}  // namespace octad::detail
