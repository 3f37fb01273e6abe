#pragma once

#include <cstddef>

#include "job/tuning.hpp"

namespace octad::detail {

/// How a job's keys are divided. A partition is what the user sees in the result. A bucket is what one unit groups: a
/// partition, or a part of one, so that a job with one partition still occupies every worker.
struct BucketLayout {
  /// Whether the job has so many partitions of its own that they take turns at the buckets, since every block has an
  /// index entry for each bucket. The reducer then takes a bucket's partitions apart.
  [[nodiscard]] bool shares_buckets() const { return own_partitions && partitions > tuning::max_chosen_buckets; }
  [[nodiscard]] std::size_t buckets() const {
    return shares_buckets() ? tuning::max_buckets : (own_partitions ? partitions : 1) * splits;
  }
  /// The first bucket of one of the job's own partitions.
  [[nodiscard]] std::size_t bucket_of(std::size_t partition) const {
    return shares_buckets() ? partition % tuning::max_buckets : partition * splits;
  }
  /// The first partition that has records in the bucket.
  [[nodiscard]] std::size_t partition_of(std::size_t bucket) const {
    if (own_partitions) return bucket / splits;
    return static_cast<std::size_t>(static_cast<__uint128_t>(bucket) * partitions / splits);
  }
  /// Whether all records go to one bucket without being looked at.
  [[nodiscard]] bool trivial() const { return buckets() == 1 && !own_partitions; }

  std::size_t partitions = 1;
  std::size_t splits = 1;       ///< The buckets in each of the job's own partitions, or else in all.
  bool own_partitions = false;  ///< Whether the job's `partition` member assigns the keys.
  bool of_runs = false;         ///< Whether most records are in runs, which are cut by ranges instead of partitioned.
};

}  // namespace octad::detail
