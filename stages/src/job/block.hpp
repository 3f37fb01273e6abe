#pragma once

#include <cstddef>
#include <utility>

#include "algorithms/distinct_sketch.hpp"
#include "job/classifier.hpp"
#include "job/job_context.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// What a partition unit makes: one page that holds each bucket's records in turn, each followed by their strings.
/// A bucket is a slice of every block, so no buffer is kept for each worker and bucket.
struct Block {
  /// What comes before a bucket.
  struct Start {
    void operator+=(const Start& other) { *this = {count + other.count, bytes + other.bytes}; }

    std::size_t count = 0;
    std::size_t bytes = 0;
  };

  Block(Buffer records, Buffer bucket_starts)
      : data(records.data()), page(std::move(records)), starts(std::move(bucket_starts)) {}

  const std::byte* data;  ///< Where the page began; its front may have been released since.
  Buffer page;
  Buffer starts;        ///< For each bucket, and one past the last.
  bool narrow = false;  ///< Its records are not records, but their narrow form.
  Sequence sequence{};
  UnitId producer = 0;
};

/// Keeps the order within each bucket. If the classifier sketches, the keys are added to `sketch`.
Block sort_by_bucket(const Chain& records, const Classifier& classifier, DistinctSketch& sketch, JobContext& context,
                     Unit& unit);

}  // namespace octad::detail
