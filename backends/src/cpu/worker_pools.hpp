#pragma once

#include <memory>
#include <octad/runtime.hpp>
#include <thread>
#include <vector>

#include "cpu/topology.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

/// The CPU workers: which CPU and pool each belongs to, and their threads.
class WorkerPools {
 public:
  explicit WorkerPools(const RuntimeOptions& options, const HwlocHandle& hwloc = {});
  WorkerPools(const WorkerPools&) = delete;
  WorkerPools& operator=(const WorkerPools&) = delete;
  ~WorkerPools() { stop(); }

  [[nodiscard]] const std::shared_ptr<Scheduler>& scheduler() const { return scheduler_; }
  [[nodiscard]] const Topology& topology() const { return topology_; }
  [[nodiscard]] const std::vector<RuntimeInfo::Pool>& pools() const { return pools_; }
  [[nodiscard]] unsigned numa_nodes() const { return numa_nodes_; }
  [[nodiscard]] bool pinned() const { return pinned_; }

  /// Cancels all calls and joins the threads.
  void stop();

 private:
  std::vector<Worker> place(unsigned count);
  void start(const Worker& worker, const HwlocHandle& hwloc);
  [[nodiscard]] const Topology::Cpu& cpu_of(unsigned worker) const;

  Topology topology_;
  std::vector<RuntimeInfo::Pool> pools_;
  unsigned numa_nodes_ = 0;
  bool pinned_ = false;
  std::shared_ptr<Scheduler> scheduler_;
  std::vector<std::thread> threads_;
};

}  // namespace octad::detail
