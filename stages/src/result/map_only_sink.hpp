#pragma once

#include <cstddef>
#include <span>
#include <utility>

#include "job/block_sink.hpp"
#include "job/job_config.hpp"
#include "job/workspace.hpp"
#include "records/transfer.hpp"
#include "result/collector.hpp"

namespace octad::detail {

/// Takes the output of a job that ends with map, and makes it the result. Its blocks hold pairs rather than records.
class MapOnlySink final : public BlockSink {
 public:
  /// `next` gets no records, but learns that map has ended, since the ranks of a cluster wait for each other there.
  MapOnlySink(const JobConfig& config, Workspaces& workspaces, Collector& collector, BlockSink& next)
      : config_(config), workspaces_(workspaces), collector_(collector), next_(next) {}

  // In a map-only job, the reduce kernel only turns each record into a pair.
  void accept_batch(Records records, std::size_t /*bytes_to_follow*/, ChainWriter& block, Unit& unit) override {
    const Slice slice{records};
    SliceInlet in(std::span(&slice, 1), config_.shape.record.size, unit);
    config_.kernels.reduce(in, block, workspaces_.of(unit), unit.job().stop_flag());
  }
  void accept(Chain pairs, const Sequence& sequence, std::size_t /*bytes_to_follow*/, Unit& unit) override {
    const std::size_t groups = pairs.count;
    collector_.add(std::move(pairs), groups, {.sequence = sequence}, unit);
  }
  void accept_run(Chain records, Unit& unit) override { next_.accept_run(std::move(records), unit); }
  void close(Milestone after, Unit& unit) override { next_.close(after, unit); }
  [[nodiscard]] bool backed_up() const override { return false; }

 private:
  const JobConfig& config_;
  Workspaces& workspaces_;
  Collector& collector_;
  BlockSink& next_;
};

}  // namespace octad::detail
