#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <octad/runtime.hpp>
#include <string_view>

namespace octad::microbench {

/// How the tasks of a run depend on each other.
enum class TaskShape { independent, stencil, recursion };
inline constexpr std::array<std::string_view, 3> task_shape_names{"independent", "stencil", "recursion"};

struct TaskRun {
  double seconds = 0;
  std::uint64_t checksum = 0;
};

/// So many tasks of one shape, each a chain of `steps` dependent multiplications.
struct TaskGraph {
  TaskShape shape;
  std::size_t tasks;  ///< A multiple of `width`.
  std::size_t width;  ///< The tasks in one row of a stencil, each of which comes after three of the row before.
  std::uint64_t steps;

  [[nodiscard]] TaskRun run_serially() const;
  [[nodiscard]] TaskRun run_on(Runtime& runtime) const;
};

}  // namespace octad::microbench
