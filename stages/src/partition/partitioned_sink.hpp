#pragma once

#include <cstddef>
#include <vector>

#include "algorithms/distinct_sketch.hpp"
#include "job/block.hpp"
#include "job/bucket_layout.hpp"
#include "records/sorted_run.hpp"
#include "scheduler/job.hpp"

namespace octad::detail {

/// What the blocks so far say about those to come.
struct Forecast {
  std::vector<Block::Start> starts;  ///< The starts of some blocks, summed. Empty until there have been enough.
  DistinctSketch keys;
};

/// Where the partition stage's output goes. That is the router, which chooses between hash and sort grouping.
class PartitionedSink {
 public:
  /// Announces the buckets, before any block or run.
  virtual void open(const BucketLayout& layout) = 0;
  /// Takes a block, with a sketch of its keys if they are being counted.
  virtual void add(Block block, const DistinctSketch* keys, Unit& unit) = 0;
  /// Takes the slices of a run, if the layout is `of_runs`.
  virtual void add(std::vector<RunSlice> slices, const Unit& unit) = 0;
  /// Takes a sorted run of the only bucket. A job that has these has nothing else, and passes one at a time.
  virtual void add_run(SortedRun run, Unit& unit) = 0;
  /// Says that nothing more will come. `after` stands for the map units.
  virtual void close(Milestone after, Unit& unit) = 0;

  /// Brings a forecast up to date, if blocks of at least `least_bytes` are waiting to be grouped.
  virtual void update(Forecast& forecast, std::size_t least_bytes) = 0;
  /// As in `BlockSink`.
  [[nodiscard]] virtual bool backed_up() const = 0;

 protected:
  ~PartitionedSink() = default;
};

}  // namespace octad::detail
