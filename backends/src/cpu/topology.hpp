#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <thread>
#include <vector>

struct hwloc_topology;

namespace octad::detail {

/// The CPUs that the calling thread may use, as hwloc sees them.
class Topology {
 public:
  struct Cpu {
    unsigned number = 0;     ///< The operating system's.
    unsigned numa_node = 0;  ///< Likewise.
    unsigned package = 0;
    unsigned last_cache = 0;
    unsigned core = 0;
    std::size_t private_cache_bytes = 0;  ///< Its share of L2.
    std::size_t shared_cache_bytes = 0;   ///< Its share of L3.
  };

  /// With `wanted`, only those CPUs; it is an error if one of them is not allowed.
  explicit Topology(std::span<const unsigned> wanted);

  /// In the order in which workers should take them: a core before a second thread of any, and the pools in turn.
  [[nodiscard]] const std::vector<Cpu>& cpus() const { return cpus_; }
  [[nodiscard]] std::string description() const;
  [[nodiscard]] std::string cpu_model() const;

  /// Returns whether the system agreed.
  bool confine(std::thread& thread, std::span<const Cpu> cpus) const;

 private:
  struct Destroy {
    void operator()(hwloc_topology* topology) const;
  };

  std::unique_ptr<hwloc_topology, Destroy> topology_;
  std::vector<Cpu> cpus_;
};

}  // namespace octad::detail
