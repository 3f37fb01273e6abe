#pragma once

#include <octad/octad.hpp>

#include "jobs/in_vectors.hpp"

namespace octad::apps {

// Maps a point's index to its nearest centre, unless the point is in that cluster already. The centres are stored in
// panels of 32, coordinate by coordinate, so that a panel's distances are computed in SIMD lanes.
// NOLINTBEGIN(modernize-*): a portable job is also compiled as C.
// clang-format off
OCTAD_PORTABLE_JOB(PortableMoves,
  typedef ulong Item;
  typedef ulong Key;
  typedef uint Value;
  enum { panel = 32 };

  OCTAD_PARAMETERS(
    OCTAD_ARRAY(double) points;
    OCTAD_ARRAY(uint) clusters;
    OCTAD_ARRAY(double) panels;
    ulong dimensions;
    uint centres;
  )
  OCTAD_SIDE_DATA(points, clusters, panels)

  OCTAD_MAP(Item point) {
    const uint own = this->clusters[point];
    const bool has_own = own < this->centres;
    uint nearest = has_own ? own : 0;
    double least = has_own ? 0 : 1.7976931348623157e308;
    for (ulong axis = 0; has_own && axis < this->dimensions; ++axis) {
      const ulong row = (own / panel * this->dimensions + axis) * panel;
      const double gap = this->points[point * this->dimensions + axis] - this->panels[row + own % panel];
      least += gap * gap;
    }
    for (uint first = 0; first < this->centres; first += panel) {
      double distances[panel] = {0};
      for (ulong axis = 0; axis < this->dimensions; ++axis) {
        const double coordinate = this->points[point * this->dimensions + axis];
        const ulong row = first * this->dimensions + axis * panel;
        for (uint lane = 0; lane < panel; ++lane) {
          const double gap = coordinate - this->panels[row + lane];
          distances[lane] += gap * gap;
        }
      }
      // Most points stay, so most panels need no closer look.
      ulong rivals = 0;
      for (uint lane = 0; lane < panel; ++lane) rivals += distances[lane] <= least ? 1 : 0;
      if (rivals == (has_own && nearest - first < panel ? 1 : 0)) continue;
      for (uint lane = 0; lane < panel; ++lane) {
        if (distances[lane] > least || (distances[lane] == least && first + lane > nearest)) continue;
        nearest = first + lane;
        least = distances[lane];
      }
    }
    if (nearest != own) emit(point, nearest);
  }
);
// clang-format on
// NOLINTEND(modernize-*)

using Moves = InVectors<PortableMoves>;
template <>
bool Moves::map_in_vectors(std::uint64_t index, Emitted& pair) const;

/// Moves each point that `Moves` emitted to its new cluster, and sums the changes. Each cluster has one key for the sum
/// of each coordinate, and then one for its size. The sums are exact, so the points that stay need not be added again.
struct SumUpdates {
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
