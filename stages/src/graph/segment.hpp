#pragma once

#include <span>
#include <vector>

#include "graph/lanes.hpp"
#include "graph/pass.hpp"

namespace octad::detail::graph {

/// Memory that a pass will soon need: the next one's input, and the room for its own output.
using PrefetchRanges = std::array<std::span<const std::byte>, 2>;

/// Gathers and filters without state, which a pass runs one after another.
class Segment {
 public:
  void add(const Gather& gather) { operations_.push_back({.gather = &gather}); }
  void add(const Step& step);

  /// In between it prefetches, a slice at a time, as a block's memory threads do.
  void run(const Pass& pass, Area area, bool checked, PrefetchRanges upcoming) const;

 private:
  /// It repeats what a full pass needs of the step: a filter may take no longer than a few pointers take to follow.
  struct Operation {
    const Gather* gather = nullptr;
    const Step* step = nullptr;
    const Filter* filter = nullptr;
    Offset input = 0;
    Offset output = 0;
    std::size_t start_up = 0;
    std::size_t steady = 0;
  };

  static void run_operation(const Operation& operation, const Pass& pass, Area area, bool checked);

  std::vector<Operation> operations_;
};

}  // namespace octad::detail::graph
