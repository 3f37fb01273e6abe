#pragma once

#include <octad/trace.hpp>
#include <span>

namespace octad::detail {

/// Puts the traces of several jobs of one runtime on one time axis, and renumbers their ids so that they stay unique.
/// A job's first units come `after` all of the job that ran before it. Jobs that overlapped do not wait for each other.
Trace joined_trace(std::span<const Trace> traces);

}  // namespace octad::detail
