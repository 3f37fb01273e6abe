#pragma once

#include <algorithm>
#include <chrono>
#include <limits>

namespace octad::microbench {

/// Returns the time of the fastest of `trials` calls of `action`, since noise only ever adds time.
double least_seconds(int trials, auto action) {
  double least = std::numeric_limits<double>::infinity();
  for (int trial = 0; trial < trials; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    action();
    least = std::min(least, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return least;
}

}  // namespace octad::microbench
