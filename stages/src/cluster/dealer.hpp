#pragma once

#include <cstddef>
#include <deque>
#include <vector>

#include "cluster/owners.hpp"
#include "job/job_context.hpp"
#include "records/chain.hpp"

namespace octad::detail {

/// One worker's records for each rank.
class Dealer {
 public:
  Dealer(const JobContext& context, const Owners& owners, unsigned ranks, Memory memory) : owners_(owners) {
    for (unsigned rank = 0; rank < ranks; ++rank)
      outlets_.push_back(&hands_.emplace_back(memory, context.shape.record));
  }

  void deal(Rows records) { owners_.deal(records, outlets_); }

  [[nodiscard]] std::size_t bytes() const {
    std::size_t all = 0;
    for (const ChainWriter& hand : hands_) all += hand.bytes();
    return all;
  }
  Chain take(unsigned rank) { return hands_[rank].take(); }

 private:
  const Owners& owners_;
  std::deque<ChainWriter> hands_;
  std::vector<Outlet*> outlets_;
};

}  // namespace octad::detail
