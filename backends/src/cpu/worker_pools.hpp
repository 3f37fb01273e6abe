#pragma once

#include <functional>
#include <memory>
#include <octad/runtime.hpp>
#include <optional>
#include <thread>
#include <vector>

#include "cpu/topology.hpp"
#include "memory/arenas.hpp"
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
  [[nodiscard]] unsigned numa_nodes() const { return static_cast<unsigned>(nodes_.size()); }
  [[nodiscard]] bool pinned() const { return pinned_; }

  /// How the memory of one of the `numa_nodes` is to be placed.
  [[nodiscard]] Arenas::Placement placement_on(unsigned node) const;

  /// Cancels all calls and joins the threads, each of which calls `last_task` first, if that is given.
  void stop(std::function<void(const Worker&)> last_task = {});

 private:
  std::vector<Worker> place(unsigned count);
  void start(const Worker& worker, const HwlocHandle& hwloc);
  [[nodiscard]] const Topology::Cpu& cpu_of(unsigned worker) const;

  Topology topology_;
  std::vector<RuntimeInfo::Pool> pools_;
  std::vector<unsigned> nodes_;        // The system's number for each.
  std::optional<HwlocHandle> binder_;  // Kept only if memory is bound to nodes.
  bool pinned_ = false;
  std::shared_ptr<Scheduler> scheduler_;
  std::function<void(const Worker&)> last_task_;
  std::vector<std::thread> threads_;
};

}  // namespace octad::detail
