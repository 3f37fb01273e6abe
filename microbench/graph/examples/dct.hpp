// JPEG's discrete cosine transform of each block of 8 × 8 samples: of its rows, and then of its columns.
#pragma once

#include <array>
#include <numbers>
#include <octad/stream.hpp>

namespace octad::examples {

// clang-format off
OCTAD_FILTER(RowTransform,
  typedef float In;
  typedef float Out;
  OCTAD_PARAMETERS(OCTAD_ARRAY(float) basis;)
  OCTAD_SIDE_DATA(basis)
  OCTAD_RATES(.pop = 8, .push = 8)

  OCTAD_WORK() {
    for (ulong frequency = 0; frequency < 8; ++frequency) {
      float sum = peek(0) * this->basis[8 * frequency];
      for (ulong x = 1; x < 8; ++x) sum += peek(x) * this->basis[8 * frequency + x];
      push(sum);
    }
  }
);
// clang-format on

inline double dct_weight(std::size_t frequency, std::size_t x) {
  return std::sqrt(frequency == 0 ? 0.125 : 0.25) * std::cos(std::numbers::pi * double((2 * x + 1) * frequency) / 16);
}

inline std::array<float, 64> dct_basis() {
  std::array<float, 64> basis{};
  for (std::size_t at = 0; at < basis.size(); ++at) basis[at] = float(dct_weight(at / 8, at % 8));
  return basis;
}

inline stream::Graph<float> dct() {
  using namespace stream;
  const auto basis = dct_basis();
  const auto transpose = split_join(round_robin(), round_robin(8), std::vector(8, identity<float>()));
  return pipeline(RowTransform{basis}, transpose, RowTransform{basis}, transpose);
}

}  // namespace octad::examples
