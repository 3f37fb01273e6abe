#pragma once

namespace octad::detail {

/// A place where units run, one at a time.
struct Worker {
  unsigned id = 0;
  unsigned pool = 0;  ///< The workers of a pool share a NUMA node and a last-level cache.
  unsigned node = 0;  ///< The index of its NUMA node's slab allocator.
  int cpu = -1;       ///< Where its thread is pinned, if it is.
};

}  // namespace octad::detail
