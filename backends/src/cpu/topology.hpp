#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "cpu/hwloc_handle.hpp"

namespace octad::detail {

/// The CPUs that the calling thread may use, as hwloc sees them.
class Topology {
 public:
  struct Cpu {
    unsigned number = 0;     ///< The operating system's number for the CPU.
    unsigned numa_node = 0;  ///< The operating system's number for the node.
    unsigned package = 0;
    unsigned last_cache = 0;
    unsigned core = 0;
    std::size_t private_cache_bytes = 0;  ///< Its share of L2.
    std::size_t shared_cache_bytes = 0;   ///< Its share of L3.
  };

  /// If `wanted` is not empty, it takes only those CPUs, and throws if one of them is not allowed. The CPUs of
  /// `outer` are allowed in place of the thread's own.
  Topology(const HwlocHandle& hwloc, std::span<const unsigned> wanted, const Topology* outer = nullptr);

  /// The CPUs in the order in which workers should take them: every core before a second thread of any, and the pools
  /// in turn.
  [[nodiscard]] const std::vector<Cpu>& cpus() const { return cpus_; }
  [[nodiscard]] std::string description() const;
  [[nodiscard]] const std::string& cpu_model() const { return cpu_model_; }

 private:
  std::string cpu_model_;
  std::vector<Cpu> cpus_;
};

}  // namespace octad::detail
