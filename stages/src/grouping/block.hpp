#pragma once

#include <cstddef>
#include <octad/detail/function_ref.hpp>
#include <span>
#include <utility>

#include "grouping/classifier.hpp"
#include "job_context.hpp"
#include "rows/chain.hpp"
#include "rows/distinct_sketch.hpp"

namespace octad::detail {

/// What a partition unit makes: one page that holds each bucket's records in turn, each followed by their strings.
/// A bucket is a slice of every block, so no buffer is kept open for each worker and bucket.
struct Block {
  /// What comes before a bucket.
  struct Start {
    void operator+=(const Start& other) { *this = {rows + other.rows, bytes + other.bytes}; }

    std::size_t rows = 0;
    std::size_t bytes = 0;
  };

  Block(Buffer records, Buffer bucket_starts)
      : data(records.data()), page(std::move(records)), starts(std::move(bucket_starts)) {}

  const std::byte* data;  ///< Where the page began; its front may have been released since.
  Buffer page;
  Buffer starts;  ///< For each bucket, and one past the last.
  Sequence sequence{};
  UnitId producer = 0;
};

/// A counting sort: one pass sizes the buckets, and one fills them, in order. It uses the unit's workspace.
class BucketSort {
 public:
  using Classify = FunctionRef<void(Rows, std::uint32_t*)>;

  BucketSort(const Chain& records, std::size_t buckets, Classify classify, JobContext& context, Unit& unit);

  /// With its strings.
  [[nodiscard]] Block::Start size_of(std::size_t bucket) const {
    return {rows_[bucket], rows_[bucket] * record_.size + round_up(string_bytes_[bucket], record_.alignment)};
  }
  /// Give one of that size to each bucket that has rows, and then `scatter`.
  [[nodiscard]] std::span<Room> rooms() const { return rooms_; }
  void scatter() const;

 private:
  void for_each_piece(auto visit) const;

  const Kernels& kernels_;
  const RowType& record_;
  Unit& unit_;
  Workspace& workspace_;
  Slices slices_;
  std::span<std::uint32_t> labels_;
  std::span<std::size_t> rows_;
  std::span<std::size_t> string_bytes_;
  std::span<Room> rooms_;
};

/// If the classifier sketches, the keys are added to `sketch`.
Block sort_by_bucket(const Chain& records, const Classifier& classifier, DistinctSketch& sketch, JobContext& context,
                     Unit& unit);

}  // namespace octad::detail
