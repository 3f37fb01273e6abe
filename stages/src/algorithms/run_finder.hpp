#pragma once

#include <cstddef>
#include <octad/detail/record_order.hpp>
#include <vector>

#include "scheduler/grain.hpp"

namespace octad::detail {

/// Finds a run among records that are nearly in order. The others are its *stragglers*. Where two records are out of
/// order, both become stragglers, which makes at most twice as many as there must be (Levcopoulos and Petersson, 1991).
struct RunFinder {
  /// Whether `a` must come before `b`.
  [[nodiscard]] bool precedes(const std::byte* a, const std::byte* b) const {
    return reversed ? order->less(b, a) : order->less(a, b);
  }

  /// Sets `run` to the ranges of the records that continue a run after `last`, if that is not null. It gives up, and
  /// returns false, as soon as there are more stragglers than `grace` and a quarter of the records so far.
  bool find(Records records, const std::byte* last, std::size_t grace, std::vector<IndexRange>& run) const;

  const RecordOrder* order;
  std::size_t record_size;
  bool reversed = false;
};

/// Makes the last record of a run a straggler.
inline void drop_last(std::vector<IndexRange>& run) {
  if (--run.back().last == run.back().first) run.pop_back();
}

}  // namespace octad::detail
