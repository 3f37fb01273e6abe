// Sorts each run of `keys` integers, by Batcher's network.
#pragma once

#include <octad/stream.hpp>

namespace octad::examples {

// clang-format off
OCTAD_FILTER(CompareExchange,
  typedef int In;
  typedef int Out;
  OCTAD_PARAMETERS(int ascending;)
  OCTAD_RATES(.pop = 2, .push = 2)

  OCTAD_WORK() {
    const int a = pop();
    const int b = pop();
    const int low = a < b ? a : b;
    const int high = a < b ? b : a;
    push(this->ascending ? low : high);
    push(this->ascending ? high : low);
  }
);
// clang-format on

/// Sorts a bitonic sequence: one whose keys rise and then fall.
inline stream::Graph<int> bitonic_merge(std::size_t keys, bool ascending) {
  using namespace stream;
  if (keys == 1) return identity<int>();
  const std::vector<Graph<int>> pairs(keys / 2, CompareExchange{.ascending = ascending ? 1 : 0});
  const Graph<int> half = bitonic_merge(keys / 2, ascending);
  return pipeline(split_join(round_robin(), round_robin(), pairs),
                  split_join(round_robin(keys / 2), round_robin(keys / 2), half, half));
}

/// `keys` must be a power of two.
inline stream::Graph<int> bitonic_sort(std::size_t keys, bool ascending = true) {
  using namespace stream;
  if (keys == 1) return identity<int>();
  const auto halves = round_robin(keys / 2);
  return pipeline(split_join(halves, halves, bitonic_sort(keys / 2, true), bitonic_sort(keys / 2, false)),
                  bitonic_merge(keys, ascending));
}

}  // namespace octad::examples
