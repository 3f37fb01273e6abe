#include "tasks/task_graphs.hpp"

#include <numeric>
#include <octad/loops.hpp>
#include <octad/tasks.hpp>
#include <vector>

#include "timing/stopwatch.hpp"

namespace octad::microbench {
namespace {

/// The values of a graph's tasks.
class TaskValues {
 public:
  explicit TaskValues(const TaskGraph& graph) : graph_(graph), values_(graph.tasks) {}

  /// The tasks that `task` comes after, in a stencil whose rows wrap round.
  [[nodiscard]] std::array<std::size_t, 3> above(std::size_t task) const {
    const std::size_t width = graph_.width;
    const std::size_t row = task - task % width - width;
    return {row + (task + width - 1) % width, task - width, row + (task + 1) % width};
  }
  [[nodiscard]] bool has_above(std::size_t task) const {
    return graph_.shape == TaskShape::stencil && task >= graph_.width;
  }

  [[gnu::noinline]] void compute(std::size_t task) {
    std::uint64_t value = task;
    if (has_above(task)) {
      for (const std::size_t other : above(task)) value += values_[other];
    }
    for (std::uint64_t step = 0; step < graph_.steps; ++step) value = (value ^ (value >> 29)) * 0x9E3779B97F4A7C15 + 1;
    values_[task] = value;
  }

  TaskRun timed(auto run) {
    const double seconds = least_seconds(1, run);
    return {seconds, std::accumulate(values_.begin(), values_.end(), std::uint64_t{0})};
  }

 private:
  const TaskGraph& graph_;
  std::vector<std::uint64_t> values_;
};

void run_group(Runtime& runtime, TaskValues& values, std::size_t tasks) {
  TaskGroup group(runtime);
  for (std::size_t task = 0; task < tasks; ++task) group.run([&values, task] { values.compute(task); });
  group.wait();
}

void run_stencil(Runtime& runtime, TaskValues& values, std::size_t tasks) {
  std::vector<Handle<void>> handles;
  handles.reserve(tasks);
  TaskOptions options;
  for (std::size_t task = 0; task < tasks; ++task) {
    options.after.clear();
    if (values.has_above(task)) {
      for (const std::size_t other : values.above(task)) options.after.emplace_back(handles[other]);
    }
    handles.push_back(spawn(
        runtime, [&values, task] { values.compute(task); }, options));
  }
  for (Handle<void>& handle : handles) handle.get();
}

void run_halves(Runtime& runtime, TaskValues& values, std::size_t first, std::size_t last) {
  if (last - first == 1) return values.compute(first);
  const std::size_t middle = std::midpoint(first, last);
  sections(
      runtime, [&] { run_halves(runtime, values, first, middle); }, [&] { run_halves(runtime, values, middle, last); });
}

}  // namespace

TaskRun TaskGraph::run_serially() const {
  TaskValues values(*this);
  return values.timed([&] {
    for (std::size_t task = 0; task < tasks; ++task) values.compute(task);
  });
}

// A task starts the others, so that no more threads are busy than there are workers.
TaskRun TaskGraph::run_on(Runtime& runtime) const {
  TaskValues values(*this);
  const auto start_all = [&] {
    if (shape == TaskShape::independent) run_group(runtime, values, tasks);
    if (shape == TaskShape::stencil) run_stencil(runtime, values, tasks);
    if (shape == TaskShape::recursion) run_halves(runtime, values, 0, tasks);
  };
  return values.timed([&] { sections(runtime, start_all); });
}

}  // namespace octad::microbench
