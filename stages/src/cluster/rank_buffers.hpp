#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "cluster/rank_partitioner.hpp"
#include "job/job_config.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// One worker's records for each rank.
class RankBuffers {
 public:
  RankBuffers(const JobConfig& config, const RankPartitioner& owners, unsigned ranks, Memory memory)
      : partitioner_(owners) {
    for (unsigned rank = 0; rank < ranks; ++rank) outlets_.push_back(&hands_.emplace_back(memory, config.shape.record));
  }

  void deal(Records records) { partitioner_.deal(records, outlets_); }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t all = 0;
    for (const ChainWriter& hand : hands_) all += hand.bytes();
    return all;
  }
  Chain take(unsigned rank) { return hands_[rank].take(); }

 private:
  const RankPartitioner& partitioner_;
  std::deque<ChainWriter> hands_;
  std::vector<Outlet*> outlets_;
};

}  // namespace octad::detail
