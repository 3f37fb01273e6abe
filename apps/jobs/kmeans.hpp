#pragma once

#include <octad/octad.hpp>

namespace octad::apps {

// Maps a point's index to its nearest centre, if that is not its cluster already. The centres lie in panels of eight,
// coordinate by coordinate, so that their distances are found side by side.
// clang-format off
OCTAD_PORTABLE_JOB(PortableMoves,
  typedef ulong Item;
  typedef ulong Key;
  typedef uint Value;
  enum { panel = 8 };

  OCTAD_PARAMETERS(
    OCTAD_ARRAY(double) points;
    OCTAD_ARRAY(uint) clusters;
    OCTAD_ARRAY(double) panels;
    ulong dimensions;
    uint centres;
  )
  OCTAD_SIDE_DATA(points, clusters, panels)

  OCTAD_MAP(Item point) {
    uint nearest = 0;
    double least = 1.7976931348623157e308;
    for (uint first = 0; first < this->centres; first += panel) {
      double distances[panel] = {0};
      for (ulong axis = 0; axis < this->dimensions; ++axis) {
        for (uint lane = 0; lane < panel; ++lane) {
          const double gap = this->points[point * this->dimensions + axis] - this->panels[first * this->dimensions + axis * panel + lane];
          distances[lane] += gap * gap;
        }
      }
      for (uint lane = 0; lane < panel; ++lane) {
        nearest = distances[lane] < least ? first + lane : nearest;
        least = distances[lane] < least ? distances[lane] : least;
      }
    }
    if (nearest != this->clusters[point]) emit(point, nearest);
  }
);
// clang-format on

/// Makes those moves, and sums how they change each cluster's coordinates and, after them, its size. The sums are
/// exact, so the points that stay need not be added again.
struct Transfers {
  using Key = std::size_t;
  using Value = ExactSum;

  static constexpr std::uint32_t no_cluster = ~std::uint32_t{0};

  void map(const Pair<std::uint64_t, std::uint32_t>& move, auto& emit) const {
    const auto count_in = [&](std::size_t cluster, double sign) {
      const std::size_t first = cluster * (dimensions + 1);
      for (std::size_t axis = 0; axis < dimensions; ++axis)
        emit(first + axis, sign * points[move.key * dimensions + axis]);
      emit(first + dimensions, sign);
    };
    if (const std::uint32_t from = std::exchange(clusters[move.key], move.value); from != no_cluster)
      count_in(from, -1);
    count_in(move.value, 1);
  }

  static void add(ExactSum& total, double term) { total += term; }
  static ExactSum combine(ExactSum a, const ExactSum& b) { return a += b; }
  [[nodiscard]] std::size_t key_range() const { return centres * (dimensions + 1); }

  std::span<const double> points;
  std::span<std::uint32_t> clusters;
  std::size_t dimensions;
  std::size_t centres;
};

}  // namespace octad::apps
