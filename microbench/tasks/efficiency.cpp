#include "tasks/efficiency.hpp"

#include <algorithm>
#include <cmath>
#include <octad/error.hpp>

namespace octad::microbench {
namespace {

constexpr double half = 0.5;
constexpr std::size_t columns_per_worker = 4;
constexpr double most_tasks = 200'000;  // This bounds a stencil's memory.

double nanoseconds_per_step() {
  const TaskGraph probe{TaskShape::independent, 1, 1, 1'000'000};
  const double seconds = std::min({probe.run_serially().seconds, probe.run_serially().seconds});
  return 1e9 * seconds / static_cast<double>(probe.steps);
}

}  // namespace

std::optional<double> EfficiencyCurve::smallest_efficient_task() const {
  const auto poor =
      std::find_if(points.rbegin(), points.rend(), [](const Point& each) { return each.efficiency < half; });
  if (poor == points.rbegin()) return std::nullopt;
  if (poor == points.rend()) return points.front().task_nanoseconds;
  const Point& good = *poor.base();
  const double part = (half - poor->efficiency) / (good.efficiency - poor->efficiency);
  return poor->task_nanoseconds * std::pow(good.task_nanoseconds / poor->task_nanoseconds, part);
}

// The serial loop and the workers take turns, so that a noisy spell slows them alike.
EfficiencyCurve EfficiencySweep::measure(Runtime& runtime, TaskShape shape) const {
  const double step = nanoseconds_per_step();
  const std::size_t width = columns_per_worker * runtime.workers();
  EfficiencyCurve curve{task_shape_names.at(static_cast<std::size_t>(shape))};
  for (const double size : sizes) {
    const auto wanted = static_cast<std::size_t>(std::min(1e6 * milliseconds * runtime.workers() / size, most_tasks));
    const TaskGraph graph{shape, std::max<std::size_t>(wanted / width, 2) * width, width,
                          static_cast<std::uint64_t>(std::max(size / step, 1.0))};
    std::vector<double> efficiencies;
    double serial_seconds = HUGE_VAL;
    for (unsigned repeat = 0; repeat < repeats; ++repeat) {
      const TaskRun serial = graph.run_serially();
      const TaskRun parallel = graph.run_on(runtime);
      if (parallel.checksum != serial.checksum) throw Error("a result differs from the serial computation's");
      serial_seconds = std::min(serial_seconds, serial.seconds);
      efficiencies.push_back(serial.seconds / (parallel.seconds * runtime.workers()));
    }
    std::ranges::sort(efficiencies);
    curve.points.push_back({graph.tasks, 1e9 * serial_seconds / static_cast<double>(graph.tasks),
                            efficiencies[efficiencies.size() / 2], efficiencies.front(), efficiencies.back()});
  }
  return curve;
}

}  // namespace octad::microbench
