#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "cluster/rank_partitioner.hpp"
#include "job/job_config.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// The records that one worker has yet to send, in a buffer for each rank.
class RankBuffers {
 public:
  RankBuffers(const JobConfig& config, const RankPartitioner& partitioner, unsigned ranks, Memory memory)
      : partitioner_(partitioner) {
    for (unsigned rank = 0; rank < ranks; ++rank)
      outlets_.push_back(&writers_.emplace_back(memory, config.shape.record));
  }

  void append(Records records) { partitioner_.append_by_rank(records, outlets_); }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t all = 0;
    for (const ChainWriter& writer : writers_) all += writer.bytes();
    return all;
  }
  Chain take(unsigned rank) { return writers_[rank].take(); }

 private:
  const RankPartitioner& partitioner_;
  std::deque<ChainWriter> writers_;
  std::vector<Outlet*> outlets_;
};

}  // namespace octad::detail
