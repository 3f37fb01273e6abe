#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <thread>
#include <vector>

struct hwloc_topology;

namespace octad::detail {

/// This machine, as hwloc has read it. Keep it briefly: while it lives, the rest of the program may find hwloc without
/// its plugins.
class HwlocHandle {
 public:
  HwlocHandle();

  [[nodiscard]] hwloc_topology* get() const { return topology_.get(); }
  /// The numbers of the CPUs that the calling thread may use, ascending.
  [[nodiscard]] std::vector<unsigned> allowed_cpus() const;
  /// Confines a thread to these CPUs, and returns whether the system agreed.
  bool confine(std::thread& thread, std::span<const unsigned> cpus) const;
  [[nodiscard]] bool has_default_memory_policy() const;
  /// Asks that these pages, when they are first touched, come from a NUMA node if it has any to spare.
  void prefer_node(std::span<std::byte> pages, unsigned node) const;

 private:
  std::shared_ptr<hwloc_topology> topology_;
};

}  // namespace octad::detail
