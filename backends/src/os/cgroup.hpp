#pragma once

#include <cstddef>
#include <optional>
#include <string>

namespace octad::detail {

/// The CPUs' worth of time, rounded up, that this process's cgroup (version 1 or 2) and its ancestors allow.
std::optional<unsigned> cgroup_cpu_quota(const std::string& root = "");

/// The bytes that the system has available, or the least that one of those cgroups or the process's rlimits leave. File
/// cache counts as free.
std::size_t available_memory(const std::string& root = "");

}  // namespace octad::detail
