#pragma once

#include <span>
#include <vector>

#include "graph/lanes.hpp"
#include "graph/pass.hpp"

namespace octad::detail::graph {

/// Memory that a worker will soon need: the room for the current pass's output, and the next pass's input.
using PrefetchRanges = std::array<std::span<const std::byte>, 2>;

/// A sequence of gathers and stateless filters, which a pass runs without waiting for any other pass.
class Segment {
 public:
  void add(const Gather& gather) { operations_.push_back({.gather = &gather}); }
  void add(const Step& step);

  /// Runs the operations in order. Between them it prefetches `upcoming` a slice at a time, as the memory threads do on
  /// a device.
  void run(const Pass& pass, Area area, bool checked, PrefetchRanges upcoming) const;

 private:
  /// A gather or a step. It holds copies of the step's fields that a full pass needs, since a small filter can take
  /// less time than following a few pointers.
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
