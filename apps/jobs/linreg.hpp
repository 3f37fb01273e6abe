#pragma once

#include <array>
#include <octad/octad.hpp>
#include <span>

namespace octad::apps {

/// Sums what a least-squares line needs, from blocks of x, y, x, y... A block is summed in doubles and the blocks
/// exactly, so the result does not depend on who had which.
struct Moments {
  enum Key { x, y, xx, xy, yy };
  using Value = ExactSum;
  using Item = std::span<const double>;

  static constexpr std::size_t block_cells = 1024;

  OCTAD_FN void map(Item cells, auto& emit) const {
    // In lanes of x and y side by side, so that they are added in vectors, and several at a time.
    constexpr std::size_t lanes = 4;
    std::array<double, lanes> sums{};
    std::array<double, lanes> squares{};
    std::array<double, lanes> products{};
    const auto add = [&](std::size_t at, std::size_t lane) {
      const double own = cells[at + lane] - origin[lane % 2];
      sums[lane] += own;
      squares[lane] += own * own;
      products[lane] += own * (cells[at + (lane ^ 1)] - origin[1 - lane % 2]);
    };
    std::size_t at = 0;
    for (; at + lanes <= cells.size(); at += lanes) {
      for (std::size_t lane = 0; lane < lanes; ++lane) add(at, lane);
    }
    for (std::size_t lane = 0; at + lane < cells.size(); ++lane) add(at, lane);
    emit(x, sums[0] + sums[2]);
    emit(y, sums[1] + sums[3]);
    emit(xx, squares[0] + squares[2]);
    emit(xy, (products[0] + products[2] + products[1] + products[3]) / 2);
    emit(yy, squares[1] + squares[3]);
  }

  OCTAD_FN static void add(ExactSum& total, double term) { total += term; }
  OCTAD_FN static ExactSum combine(ExactSum a, const ExactSum& b) { return a += b; }
  static std::size_t key_range() { return yy + 1; }

  /// Among the points, so that a large offset cancels before anything is squared.
  std::array<double, 2> origin;
};

}  // namespace octad::apps
