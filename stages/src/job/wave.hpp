#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <memory>
#include <octad/detail/kernels.hpp>
#include <vector>

#include "job/block.hpp"
#include "job/bucket_layout.hpp"
#include "records/chain.hpp"
#include "support/metered_lock.hpp"
#include "trace/recorder.hpp"

namespace octad::detail {

/// Where some of a bucket's records lie.
struct BucketSlices {
  Slices records;
  Slices narrow;  ///< Those in the narrow form, which only a job with `combine` can have.
};

/// Partitioned blocks that are grouped together. Their memory is released from the front, as the buckets are finished.
class Wave {
 public:
  Wave(const BucketLayout& layout, const JobShape& shape)
      : layout_(layout),
        starts_(layout.buckets() + 1),
        run_slices_(layout.of_runs ? layout.buckets() : 0),
        shape_(shape),
        finished_records_(layout.buckets()) {}

  void add(Block block);
  /// Takes all that another wave of the same layout has gathered.
  void add(Wave&& other);
  /// The slices of runs are kept apart from the blocks, and count in none of the sizes below.
  void add(RunSlice slice) { run_slices_[slice.bucket].push_back(std::move(slice)); }
  [[nodiscard]] bool has_runs(std::size_t bucket) const { return layout_.of_runs && !run_slices_[bucket].empty(); }
  std::vector<RunSlice> take_runs(std::size_t bucket) { return std::move(run_slices_[bucket]); }
  /// Says that no more blocks will come, and puts them in input order. The wave's units follow the blocks'
  /// producers, and `after`.
  void seal(bool last, Recorder& recorder, std::array<Milestone, 2> after);

  /// Whether no wave will follow.
  [[nodiscard]] bool last() const { return last_; }
  [[nodiscard]] Milestone producers() const { return producers_; }
  [[nodiscard]] const BucketLayout& layout() const { return layout_; }
  [[nodiscard]] const std::vector<Block::Start>& starts() const { return starts_; }
  [[nodiscard]] std::size_t buckets() const { return starts_.size() - 1; }
  [[nodiscard]] std::size_t count() const { return starts_.back().count; }
  [[nodiscard]] std::size_t bytes() const { return starts_.back().bytes; }
  [[nodiscard]] std::size_t count(std::size_t bucket) const {
    return starts_[bucket + 1].count - starts_[bucket].count;
  }
  /// The size of a bucket once its narrow records have been widened.
  [[nodiscard]] std::size_t bytes(std::size_t bucket) const {
    return std::max(starts_[bucket + 1].bytes - starts_[bucket].bytes, count(bucket) * shape_.record.size);
  }

  /// Adds to `found` the `count` records of `bucket` from its `first` on.
  void add_slices_to(BucketSlices& found, std::size_t bucket, std::size_t first, std::size_t count) const;
  /// Says that this many of the bucket's records will not be read again. Many units may call it at once.
  void finish(std::size_t bucket, std::size_t records);

 private:
  BucketLayout layout_;
  std::vector<Block> blocks_;
  std::vector<Block::Start> starts_;               // The blocks' starts, summed.
  std::vector<std::vector<RunSlice>> run_slices_;  // By bucket.
  const JobShape& shape_;
  bool last_ = false;
  Milestone producers_{};

  MeteredLock lock_{SharedLock::wave};
  std::vector<std::size_t> finished_records_;  // By bucket.
  std::size_t first_unfinished_ = 0;
  std::size_t first_unreleased_ = 0;
  bool releasing_ = false;
};

/// One of the equal `parts` of a bucket in a wave: the work of one unit.
struct BucketPart {
  [[nodiscard]] std::size_t count() const { return start(part + 1) - start(part); }
  [[nodiscard]] std::size_t bytes() const { return wave->bytes(bucket) / parts; }
  [[nodiscard]] std::size_t partition() const { return wave->layout().partition_of(bucket); }
  void add_slices_to(BucketSlices& found) const { wave->add_slices_to(found, bucket, start(part), count()); }
  [[nodiscard]] std::size_t start(std::size_t index) const { return share_start(wave->count(bucket), parts, index); }

  std::shared_ptr<Wave> wave;
  std::size_t bucket = 0;
  std::size_t part = 0;
  std::size_t parts = 1;
};

}  // namespace octad::detail
