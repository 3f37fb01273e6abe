#pragma once

#include <cstddef>
#include <memory>
#include <utility>

#include "job/sequence.hpp"
#include "memory/budget.hpp"
#include "records/chain.hpp"
#include "trace/timeline.hpp"

namespace octad::detail {

/// Map output on its way to be partitioned.
struct UnpartitionedBlock {
  Chain records;
  Sequence sequence{};
  Milestone producer{};
};

/// The records of a run that belong to one bucket, where map left them.
struct RunSlice {
  std::size_t bucket = 0;
  Records records;
  std::size_t bytes = 0;  ///< An estimate, with their strings.
  std::shared_ptr<const Page> page;
  Milestone producer{};
};

/// Partitioned map output: one page that holds each bucket's records in turn, each followed by their strings. A bucket
/// is a slice of every block, so no buffer is kept for each worker and bucket.
struct Block {
  /// The records and bytes that come before a bucket.
  struct Start {
    void operator+=(const Start& other) { *this = {count + other.count, bytes + other.bytes}; }

    std::size_t count = 0;
    std::size_t bytes = 0;
  };

  Block(Buffer records, Buffer bucket_starts)
      : data(records.data()), page(std::move(records)), starts(std::move(bucket_starts)) {}

  const std::byte* data;  ///< Where the page began. Its front may have been released since.
  Buffer page;
  Buffer starts;        ///< A `Start` for each bucket, and one past the last.
  bool narrow = false;  ///< Whether the records are in the job's narrow form.
  Sequence sequence{};
  Milestone producer{};
};

}  // namespace octad::detail
