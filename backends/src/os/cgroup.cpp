#include "os/cgroup.hpp"

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <locale>
#include <string>

namespace octad::detail {
namespace {

// Paths are strings here: libstdc++ frees memory twice if it runs out while appending to a path that ends in a slash.
std::ifstream open_numbers(const std::string& path) {
  std::ifstream file(path);
  file.imbue(std::locale::classic());
  return file;
}

// No limit is spelt "max" in version 2, and -1 in version 1.
std::optional<unsigned> quota_of(const std::string& group, bool version_2) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (version_2) {
    open_numbers(group + "/cpu.max") >> quota >> period;
  } else {
    open_numbers(group + "/cpu.cfs_quota_us") >> quota;
    if (quota > 0) open_numbers(group + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<unsigned>(std::min<std::int64_t>((quota - 1) / period + 1, std::numeric_limits<int>::max()));
}

std::optional<std::size_t> memory_left_in(const std::string& group, bool version_2) {
  std::size_t limit = 0;
  if (!(open_numbers(group + (version_2 ? "/memory.max" : "/memory.limit_in_bytes")) >> limit)) return std::nullopt;
  // This is version 1's way to say "max".
  if (limit > std::numeric_limits<std::size_t>::max() / 4) return std::nullopt;
  std::size_t used = 0;
  open_numbers(group + (version_2 ? "/memory.current" : "/memory.usage_in_bytes")) >> used;
  const std::string prefix = version_2 ? "" : "total_";
  std::ifstream details = open_numbers(group + "/memory.stat");
  std::string name;
  for (std::size_t bytes = 0; details >> name >> bytes;) {
    if (name == prefix + "active_file" || name == prefix + "inactive_file") used -= std::min(used, bytes);
  }
  return limit - std::min(limit, used);
}

/// Calls `visit(folder, version_2)` for this process's groups of a `controller`, and their ancestors.
void for_each_group(const std::string& root, const std::string& controller, auto visit) {
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is "id:controllers:path".
  for (std::string id, controllers, path;
       std::getline(groups, id, ':') && std::getline(groups, controllers, ':') && std::getline(groups, path);) {
    const bool version_2 = controllers.empty();
    if (!version_2 && ("," + controllers + ",").find("," + controller + ",") == std::string::npos) continue;
    const std::string mount = root + "/sys/fs/cgroup/" + (version_2 ? "" : controller);
    // The walk ends at the mount, which is where a container without a cgroup namespace sees its own group.
    for (; path.starts_with('/') && path != "/"; path.resize(path.rfind('/'))) visit(mount + path, version_2);
    visit(mount, version_2);
  }
}

}  // namespace

std::optional<unsigned> cgroup_cpu_quota(const std::string& root) {
  std::optional<unsigned> tightest;
  for_each_group(root, "cpu", [&](const std::string& group, bool version_2) {
    if (const auto quota = quota_of(group, version_2)) tightest = std::min(*quota, tightest.value_or(*quota));
  });
  return tightest;
}

std::size_t available_memory(const std::string& root) {
  std::size_t least = std::numeric_limits<std::size_t>::max();
  std::ifstream summary = open_numbers(root + "/proc/meminfo");
  for (std::string word; summary >> word;) {
    if (std::size_t kib = 0; word == "MemAvailable:" && summary >> kib) least = kib * 1024;
  }
  for_each_group(root, "memory", [&](const std::string& group, bool version_2) {
    least = std::min(least, memory_left_in(group, version_2).value_or(least));
  });
  return least;
}

}  // namespace octad::detail
