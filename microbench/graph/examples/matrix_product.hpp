// Multiplies each pair of 16 × 16 matrices, which arrive row by row.
#pragma once

#include <octad/stream.hpp>

namespace octad::examples {

// clang-format off
OCTAD_FILTER(ProductRow,
  typedef float In;
  typedef float Out;
  enum { side = 16 };
  OCTAD_PARAMETERS(int row;)
  OCTAD_RATES(.pop = 2 * side * side, .push = side)

  OCTAD_WORK() {
    for (int column = 0; column < side; ++column) {
      float sum = 0;
      for (int k = 0; k < side; ++k) sum += peek(this->row * side + k) * peek((side + k) * side + column);
      push(sum);
    }
  }
);
// clang-format on

inline stream::Graph<float> matrix_product() {
  using namespace stream;
  std::vector<Graph<float>> rows;
  rows.reserve(ProductRow::side);
  for (int row = 0; row < ProductRow::side; ++row) rows.emplace_back(ProductRow{row});
  return split_join(duplicate, round_robin(ProductRow::side), rows);
}

}  // namespace octad::examples
