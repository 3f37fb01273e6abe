#pragma once

#include <array>
#include <octad/octad.hpp>
#include <span>

namespace octad::apps {

/// Sums what a least-squares line needs, from blocks of x, y, x, y... Each block is summed in doubles, and the blocks'
/// sums are added exactly, so the result does not depend on which worker had which block.
struct Moments {
  enum Key : std::size_t { x, y, xx, xy, yy, keys };
  using Value = ExactSum;
  using Item = std::span<const double>;

  static constexpr std::size_t block_cells = 1024;
  /// One thread of a GPU maps a block, and a batch of input should have one for each thread.
  static constexpr std::size_t device_block_cells = 8;

  OCTAD_FN void map(Item cells, auto& emit) const {
    std::array<double, keys> sums{};
    for (std::size_t at = 0; at < cells.size(); at += 2) {
      const double dx = cells[at] - origin[0];
      const double dy = cells[at + 1] - origin[1];
      sums = {sums[x] + dx, sums[y] + dy, sums[xx] + dx * dx, sums[xy] + dx * dy, sums[yy] + dy * dy};
    }
    for (std::size_t key = 0; key < keys; ++key) emit(static_cast<Key>(key), sums[key]);
  }

  /// The CPU sums two points at a time in vectors, which is as fast as memory delivers them.
  void map_on_cpu(Item cells, auto& emit) const {
    std::array<double, keys> sums{};
    const std::size_t paired = cells.size() / 4 * 4;
    sum_in_vectors(cells.first(paired), sums);
    for (std::size_t key = 0; key < keys; ++key) emit(static_cast<Key>(key), sums[key]);
    if (paired != cells.size()) map(cells.subspan(paired), emit);
  }

  void sum_in_vectors(Item cells, std::array<double, keys>& sums) const;

  OCTAD_FN static void add(ExactSum& total, double term) { total += term; }
  OCTAD_FN static ExactSum combine(ExactSum a, const ExactSum& b) { return a += b; }
  static std::size_t key_range() { return keys; }

  /// This is subtracted from every point. It lies among them, so a large offset cancels before anything is squared.
  std::array<double, 2> origin;
};

}  // namespace octad::apps
