#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <mutex>
#include <vector>

#include "job/block.hpp"
#include "job/job_context.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// Where some of a bucket's records are.
struct BucketSlices {
  Slices records;
  Slices narrow;  ///< Only in a job that has `combine`.
};

/// Blocks that are grouped together. They return to the pool from the front, as their buckets are finished with.
class Wave {
 public:
  Wave(std::size_t buckets, const JobShape& shape) : starts_(buckets + 1), shape_(shape), finished_records_(buckets) {}

  void add(Block block);
  /// No more blocks will come. Puts them in input order. In a trace, its units also come `after` these, unless 0.
  void seal(bool last, Recorder& recorder, std::array<UnitId, 2> after);

  [[nodiscard]] bool last() const { return last_; }
  [[nodiscard]] UnitId producers() const { return producers_; }
  [[nodiscard]] const std::vector<Block::Start>& starts() const { return starts_; }
  [[nodiscard]] std::size_t buckets() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t count() const { return starts_.back().count; }
  [[nodiscard]] std::size_t bytes() const { return starts_.back().bytes; }
  [[nodiscard]] std::size_t count(std::size_t bucket) const {
    return starts_[bucket + 1].count - starts_[bucket].count;
  }
  /// Once it is widened.
  [[nodiscard]] std::size_t bytes(std::size_t bucket) const {
    return std::max(starts_[bucket + 1].bytes - starts_[bucket].bytes, count(bucket) * shape_.record.size);
  }

  /// Adds the `count` records of `bucket` from its `first` on.
  void add_slices_to(BucketSlices& holdings, std::size_t bucket, std::size_t first, std::size_t count) const;
  /// So many of the bucket's records will not be read again. From many units at once.
  void finish(std::size_t bucket, std::size_t records);

 private:
  std::vector<Block> blocks_;
  std::vector<Block::Start> starts_;  // Summed over the blocks.
  const JobShape& shape_;
  bool last_ = false;
  UnitId producers_ = 0;

  std::mutex mutex_;
  std::vector<std::size_t> finished_records_;  // Of each bucket.
  std::size_t first_unfinished_ = 0;
  std::size_t first_unreleased_ = 0;
};

/// One of the equal `parts` of a bucket of a wave.
struct BucketPart {
  [[nodiscard]] std::size_t count() const { return start(part + 1) - start(part); }
  [[nodiscard]] std::size_t bytes() const { return wave->bytes(bucket) / parts; }
  void add_slices_to(BucketSlices& holdings) const { wave->add_slices_to(holdings, bucket, start(part), count()); }
  [[nodiscard]] std::size_t start(std::size_t index) const { return share_start(wave->count(bucket), parts, index); }

  std::shared_ptr<Wave> wave;
  std::size_t bucket = 0;
  std::size_t part = 0;
  std::size_t parts = 1;
};

}  // namespace octad::detail
