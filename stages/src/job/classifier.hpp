#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>

#include "algorithms/distinct_sketch.hpp"
#include "algorithms/splitters.hpp"
#include "job/job_context.hpp"
#include "job/tuning.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// Says which bucket a record belongs to. A bucket is what one unit groups. It is a partition, or a part of one that
/// is split off by hash, or by sampled ranges if the output is sorted: so one partition does not mean one worker.
class Classifier {
 public:
  /// With its own `partition`, a job's blocks carry an entry for each.
  static constexpr std::size_t max_own_partitions = std::size_t{1} << 20;

  /// `seen` is the map output so far, and `records` and `bytes` are a guess at the whole.
  Classifier(JobContext& context, const Slices& seen, std::size_t count, std::size_t bytes, Unit& unit);

  /// Into about `partitions` piles for the disk or for other ranks, which take no notice of partitions: by hash, or by
  /// ranges if there is a `sample`.
  Classifier(JobContext& context, std::size_t partitions, const Slices& sample, Unit& unit,
             std::size_t oversampling = tuning::spill_oversampling);

  /// Whether it will sample, and so should see as much of the data as it can.
  static bool samples(const JobContext& context);

  [[nodiscard]] std::size_t buckets() const { return (own_partitions_ ? partitions_ : 1) * splits_; }
  [[nodiscard]] std::size_t partitions() const { return partitions_; }
  [[nodiscard]] std::size_t partition_of(std::size_t bucket) const;
  [[nodiscard]] bool holds_one_key(std::size_t bucket) const { return ranges_ && ranges_->holds_one_key(bucket); }
  /// Whether there is nothing to decide.
  [[nodiscard]] bool trivial() const { return buckets() == 1 && !own_partitions_; }
  /// Whether `classify` adds the keys to the sketch.
  [[nodiscard]] bool sketches() const { return sketches_; }

  void classify(Records records, std::uint32_t* buckets, DistinctSketch& sketch) const;
  /// Classifies the records, and puts each in the room of its bucket. See `Kernels::fill`.
  std::size_t fill(Records records, std::span<Room> rooms, Outlet& missed, DistinctSketch& sketch) const;

 private:
  void choose_ranges(const Slices& seen, std::size_t oversampling, Unit& unit);
  void classify_batch(Records records, std::uint32_t* buckets, DistinctSketch& sketch) const;

  JobContext& context_;
  std::size_t partitions_ = 1;
  std::size_t splits_ = 1;  // Of each of the job's own partitions, or else of all the keys.
  bool own_partitions_ = false;
  bool sketches_ = false;
  std::uint64_t seed_;
  Chain sample_;
  std::optional<Splitters> ranges_;
};

}  // namespace octad::detail
