#pragma once

#include <cstddef>
#include <octad/runtime.hpp>
#include <optional>
#include <string_view>
#include <vector>

#include "tasks/task_graphs.hpp"

namespace octad::microbench {

/// Efficiency is the time of a serial loop over the tasks, divided by the workers and by the time that they took.
struct EfficiencyCurve {
  struct Point {
    std::size_t tasks = 0;
    double task_nanoseconds = 0;  ///< As measured in the serial loop.
    double efficiency = 0;        ///< The median of the runs.
    double least_efficiency = 0;
    double most_efficiency = 0;
  };

  /// The size from which the efficiency stays at one half or more, interpolated on a logarithmic scale. This is the
  /// "minimum effective task granularity" of Task Bench (Slaughter et al., 2020).
  [[nodiscard]] std::optional<double> smallest_efficient_task() const;

  std::string_view name;
  std::vector<Point> points{};  ///< From the smallest task to the largest.
};

struct EfficiencySweep {
  /// Throws if a result differs from the serial loop's.
  [[nodiscard]] EfficiencyCurve measure(Runtime& runtime, TaskShape shape) const;

  std::vector<double> sizes{16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768, 65536};
  double milliseconds = 10;
  unsigned repeats = 5;
};

}  // namespace octad::microbench
