#pragma once

namespace octad::detail {

/// A place where units run, one at a time.
struct Worker {
  unsigned id = 0;
  unsigned pool = 0;  ///< Shared with the workers on the same NUMA node and last cache.
  unsigned node = 0;  ///< Index of its buffer pool.
  int cpu = -1;       ///< Where its thread is pinned, if it is.
};

}  // namespace octad::detail
