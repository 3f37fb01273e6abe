#pragma once

#include <cstddef>

#include "job/sequence.hpp"
#include "records/chain.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// Where the map stage's output goes. Usually that is the spill switch, which passes it on to the partition stage. On a
/// cluster the exchange between ranks comes first.
class BlockSink {
 public:
  /// Takes a batch of records while they are still in cache. The sink adds those that it would rather get as part of a
  /// whole block to `block`. `bytes_to_follow` is how much more this worker has on hand, from which the size of the
  /// job is estimated.
  virtual void accept_batch(Records records, std::size_t bytes_to_follow, ChainWriter& block, Unit& unit) = 0;
  /// Takes a whole block.
  virtual void accept(Chain records, const Sequence& sequence, std::size_t bytes_to_follow, Unit& unit) = 0;
  /// Takes records that a device has sorted. It is only for a job with one partition and no other records, which then
  /// just merges them.
  virtual void accept_run(Chain records, Unit& unit) = 0;
  /// Says that map has ended. `after` stands for its units.
  virtual void close(Milestone after, Unit& unit) = 0;

  /// Whether map should stop emitting, and run the later stages' units instead.
  [[nodiscard]] virtual bool backed_up() const = 0;

 protected:
  ~BlockSink() = default;
};

/// Takes records that will be grouped later. The spill partitions on disk are one.
class RecordSink {
 public:
  /// Many units may call it at once. Only a stable job's records keep their `sequence`.
  virtual void add(Chain records, const Sequence& sequence, Unit& unit) = 0;

 protected:
  ~RecordSink() = default;
};

}  // namespace octad::detail
