#pragma once

#include <array>
#include <bit>
#include <octad/octad.hpp>
#include <span>

namespace octad::apps {

/// Sums what a least-squares line needs, from blocks of x, y, x, y... A block is summed in doubles and the blocks
/// exactly, so the result does not depend on who had which.
struct Moments {
  enum Key : std::size_t { x, y, xx, xy, yy, keys };
  using Value = ExactSum;
  using Item = std::span<const double>;

  static constexpr std::size_t block_cells = 1024;

  OCTAD_FN void map(Item cells, auto& emit) const {
    std::array<double, keys> sums{};
    const auto terms_at = [&](std::size_t at) {
      const double dx = cells[at] - origin[0];
      const double dy = cells[at + 1] - origin[1];
      return std::array<double, keys>{dx, dy, dx * dx, dx * dy, dy * dy};
    };
    // Two points at a time, so that each sum waits for its last addition half as often.
    std::size_t at = 0;
    for (; at + 4 <= cells.size(); at += 4) {
#ifndef __CUDA_ARCH__
      __builtin_prefetch(std::bit_cast<const void*>(std::bit_cast<std::uintptr_t>(&cells[at]) + 4096));
#endif
      for (std::size_t key = 0; key < keys; ++key) sums[key] += terms_at(at)[key] + terms_at(at + 2)[key];
    }
    for (std::size_t key = 0; key < keys; ++key)
      emit(static_cast<Key>(key), sums[key] + (at < cells.size() ? terms_at(at)[key] : 0));
  }

  OCTAD_FN static void add(ExactSum& total, double term) { total += term; }
  OCTAD_FN static ExactSum combine(ExactSum a, const ExactSum& b) { return a += b; }
  static std::size_t key_range() { return keys; }

  /// Among the points, so that a large offset cancels before anything is squared.
  std::array<double, 2> origin;
};

}  // namespace octad::apps
