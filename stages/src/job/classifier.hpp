#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "algorithms/distinct_sketch.hpp"
#include "algorithms/splitters.hpp"
#include "job/bucket_layout.hpp"
#include "job/job_config.hpp"
#include "job/tuning.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// Says which bucket each record belongs to: by hash, or by sampled ranges if the output is to be sorted.
class Classifier {
 public:
  /// A job with its own `partition` is limited to this many, since the result has a page for each.
  static constexpr std::size_t max_own_partitions = std::size_t{1} << 20;

  /// The map output that has been seen so far, and an estimate of the whole.
  struct Preview {
    const Slices& seen;
    std::size_t count;
    std::size_t bytes;
    bool in_runs = false;  ///< Whether it is the whole, and most of it is in runs.
  };

  /// Chooses the buckets for grouping in memory. If `partitions` is 0, it chooses their number too.
  Classifier(const JobConfig& config, std::size_t partitions, const Preview& preview, Memory memory);

  /// Chooses about `buckets` buckets for the disk or for other ranks, which take no notice of the job's partitions.
  /// They are ranges if there is a `sample`.
  Classifier(const JobConfig& config, std::size_t buckets, const Slices& sample, Memory memory,
             std::size_t oversampling = tuning::spill_oversampling);

  /// Whether the job's buckets will be sampled ranges, which are the better the more of the data has been seen.
  static bool samples(const JobConfig& config);

  [[nodiscard]] const BucketLayout& layout() const { return layout_; }
  [[nodiscard]] std::size_t buckets() const { return layout_.buckets(); }
  [[nodiscard]] bool holds_one_key(std::size_t bucket) const { return ranges_ && ranges_->holds_one_key(bucket); }
  /// Whether `classify` and `fill` add the keys to their sketch.
  [[nodiscard]] bool sketches() const { return sketches_; }

  void classify(Records records, std::uint32_t* buckets, DistinctSketch& sketch) const;
  /// Classifies the records, and puts each in the room of its bucket. See `Kernels::fill`.
  std::size_t fill(Records records, std::span<Room> rooms, Outlet& missed, DistinctSketch& sketch) const;

 private:
  bool choose_ranges(const Slices& seen, std::size_t oversampling, Memory memory);
  void classify_batch(Records records, std::uint32_t* buckets, DistinctSketch& sketch) const;

  const JobConfig& config_;
  BucketLayout layout_;
  bool sketches_ = false;
  std::uint64_t seed_;
  Chain sample_;  // The records that the splitters point at.
  std::optional<Splitters> ranges_;
};

}  // namespace octad::detail
