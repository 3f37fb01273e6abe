// The options of jobs, loops and sorts.
//
//     octad::run(runtime, job, input, {.grouping = octad::Grouping::sort, .sorted = true});
//
// Fields keep their order, new ones go last, and each has a default, so that designated initializers keep compiling.
#pragma once

#include <cstddef>
#include <type_traits>

namespace octad {

enum class Grouping { automatic, hash, sort };
enum class Backend { automatic, cpu, cuda, opencl, all };

struct RunOptions {
  Grouping grouping = Grouping::automatic;
  bool sorted = false;  ///< The result is in key order.
  bool stable = false;  ///< Each key's values keep their input order.
  Backend backend = Backend::automatic;
  std::size_t partitions = 0;  ///< 0: chosen from the input and the caches.
  int priority = 0;            ///< Higher runs first, from the next unit on.
  unsigned max_workers = 0;    ///< 0: all.
  std::size_t memory = 0;      ///< Bytes of intermediate data before spilling; 0: from free memory and the cgroup.
  bool trace = false;          ///< Keep an event for each unit.
};

// g++ 12 destroys a braced temporary twice inside co_await, so these options must have no destructor.
static_assert(std::is_trivially_copyable_v<RunOptions>);

struct LoopOptions {
  std::size_t grain = 0;  ///< Indices in one unit; 0: chosen.
  int priority = 0;
};

struct SortOptions {
  int priority = 0;
  unsigned max_workers = 0;  ///< 0: all.
};

}  // namespace octad
