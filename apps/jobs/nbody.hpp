#pragma once

#include <array>
#include <cmath>
#include <octad/octad.hpp>

namespace octad::apps {

/// Maps a body's index to the pull of all the others on it, with G = 1.
struct Gravity {
  /// The offsets within a body's row.
  enum Column : std::size_t { position = 0, velocity = 3, mass = 6, columns = 7 };

  struct Value {
    std::array<double, 3> acceleration;
    double potential;
  };
  using Key = std::size_t;
  using Item = std::size_t;

  OCTAD_FN void map(std::size_t index, auto& emit) const {
    const double* const body = &bodies[index * columns];
    Value pull{};
    for (const double* other = bodies.data(); other != bodies.data() + bodies.size(); other += columns) {
      if (other == body) continue;
      const std::array<double, 3> towards{other[0] - body[0], other[1] - body[1], other[2] - body[2]};
      const double nearness = 1 / std::sqrt(towards[0] * towards[0] + towards[1] * towards[1] +
                                            towards[2] * towards[2] + softening * softening);
      pull.potential -= other[mass] * nearness;
      for (std::size_t axis = 0; axis < 3; ++axis)
        pull.acceleration[axis] += towards[axis] * (other[mass] * nearness * nearness * nearness);
    }
    emit(index, pull);
  }

  auto side_data() { return std::tie(bodies); }

  std::span<const double> bodies;
  double softening;
};

}  // namespace octad::apps
