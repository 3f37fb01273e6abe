#include "os/cgroup.hpp"

#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cstdint>
#include <fstream>
#include <limits>
#include <locale>
#include <string>
#include <string_view>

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

std::optional<std::size_t> number_in(const std::string& path) {
  std::size_t number = 0;
  return open_numbers(path) >> number ? std::optional(number) : std::nullopt;
}

/// Calls `visit(name, number)` for each line of a file that starts with those.
void for_each_entry(const std::string& path, auto visit) {
  std::ifstream file = open_numbers(path);
  for (std::string name; file >> name; file.clear(), file.ignore(std::numeric_limits<std::streamsize>::max(), '\n')) {
    if (std::size_t number = 0; file >> number) visit(name, number);
  }
}

// Past `memory.high` a process is not killed, but all but stopped. Version 1's hierarchical limit includes those of
// ancestors that a container cannot see.
std::optional<std::size_t> memory_left_in(const std::string& group, bool version_2) {
  constexpr std::size_t none = std::numeric_limits<std::size_t>::max() / 4;  // Version 1's "max" is above this.
  const auto limit_in = [&](const char* file) { return number_in(group + file).value_or(none); };
  std::size_t limit =
      version_2 ? std::min(limit_in("/memory.max"), limit_in("/memory.high")) : limit_in("/memory.limit_in_bytes");
  if (version_2 && limit >= none) return std::nullopt;
  std::size_t used = number_in(group + (version_2 ? "/memory.current" : "/memory.usage_in_bytes")).value_or(0);
  const std::string prefix = version_2 ? "" : "total_";
  for_each_entry(group + "/memory.stat", [&](const std::string& name, std::size_t bytes) {
    if (name == prefix + "active_file" || name == prefix + "inactive_file") used -= std::min(used, bytes);
    if (name == "hierarchical_memory_limit") limit = std::min(limit, bytes);
  });
  return limit < none ? std::optional(limit - std::min(limit, used)) : std::nullopt;
}

// Only half of what an rlimit leaves counts, since the C library's arenas and a result's file take addresses too.
std::size_t memory_left_by(int resource, const std::string& root, std::string_view usage) {
  rlimit limit{};
  if (getrlimit(resource, &limit) != 0 || limit.rlim_cur == RLIM_INFINITY)
    return std::numeric_limits<std::size_t>::max();
  std::size_t used = 0;
  for_each_entry(root + "/proc/self/status", [&](const std::string& name, std::size_t kib) {
    if (name == usage) used = kib * 1024;
  });
  return (limit.rlim_cur - std::min<std::size_t>(limit.rlim_cur, used)) / 2;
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
    // A container without a cgroup namespace sees its own group at the mount, and so only the end of the path.
    while (path.size() > 1 && access((mount + path).c_str(), F_OK) != 0) path.erase(0, path.find('/', 1));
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
  std::size_t least =
      std::min(memory_left_by(RLIMIT_AS, root, "VmSize:"), memory_left_by(RLIMIT_DATA, root, "VmData:"));
  for_each_entry(root + "/proc/meminfo", [&](const std::string& name, std::size_t kib) {
    if (name == "MemAvailable:") least = std::min(least, kib * 1024);
  });
  for_each_group(root, "memory", [&](const std::string& group, bool version_2) {
    least = std::min(least, memory_left_in(group, version_2).value_or(least));
  });
  return least;
}

}  // namespace octad::detail
