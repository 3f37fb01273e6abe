#pragma once

#include <cstddef>

#include "job/block_sink.hpp"
#include "job/job_config.hpp"
#include "job/workspace.hpp"
#include "records/chain.hpp"
#include "result/collector.hpp"

namespace octad::detail {

/// The step that both reduce stages end with: it calls the job's `reduce` on records whose equal keys are neighbours,
/// and gives the pairs to the collector.
class Reducer {
 public:
  Reducer(const JobConfig& config, Workspaces& workspaces, Collector& collector)
      : config_(config), workspaces_(workspaces), collector_(collector) {}

  /// Reduces one `part` of a bucket.
  void reduce(const Slices& records, std::size_t bytes, std::size_t bucket, std::size_t part, Unit& unit);
  void reduce(Inlet& records, std::size_t count, std::size_t bytes, const Collector::Place& place, Unit& unit);
  /// Says that all parts of a bucket have been reduced.
  void finish_bucket(std::size_t bucket, Unit& unit);

  /// While there is a `sink`, slices go to it unreduced. A job that has begun to spill needs this, since the keys that
  /// it has grouped in memory may have more values on disk.
  void divert_to(RecordSink* sink) { diverted_ = sink; }

 private:
  void reduce_each_partition(const Slices& records, std::size_t bucket, std::size_t part, Unit& unit);
  void divert(Inlet& records, std::size_t bytes, Unit& unit);

  const JobConfig& config_;
  Workspaces& workspaces_;
  Collector& collector_;
  RecordSink* diverted_ = nullptr;
};

}  // namespace octad::detail
