// The shape of a launch on an OpenCL device.
#pragma once

#include <algorithm>
#include <bit>
#include <octad/detail/device/program.hpp>

#include "device/tuning.hpp"
#include "opencl/limits.hpp"

namespace octad::detail {

inline unsigned group_threads_of(const OpenClLimits& limits) {
  return std::min(std::bit_floor(limits.group_threads), block_threads);
}

/// On a CPU, a work-group of the map kernel is one thread. A CPU runs a work-group's threads one after another, so each
/// of many would stride through the whole batch.
inline unsigned map_group_threads_of(const OpenClLimits& limits) {
  return limits.is_cpu && !limits.is_gpu ? 1 : group_threads_of(limits);
}

/// Only a GPU's compute unit runs several work-groups at once.
inline unsigned groups_per_unit(const OpenClLimits& limits) {
  return limits.is_gpu ? tuning::blocks_per_multiprocessor : 1;
}

}  // namespace octad::detail
