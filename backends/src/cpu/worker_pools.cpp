#include "cpu/worker_pools.hpp"

#include <algorithm>
#include <map>
#include <octad/error.hpp>
#include <string>

#include "os/cgroup.hpp"
#include "support/thread.hpp"

namespace octad::detail {
namespace {

constexpr unsigned max_workers = 4096;

// Set in a worker's thread, whose own mask may be one CPU, for the sake of a runtime that is made inside a unit.
constinit thread_local const Topology* outer_topology = nullptr;

template <class Key>
unsigned index_of(std::map<Key, unsigned>& seen, const Key& key) {
  return seen.emplace(key, static_cast<unsigned>(seen.size())).first->second;
}

}  // namespace

WorkerPools::WorkerPools(const RuntimeOptions& options, const HwlocHandle& hwloc)
    : topology_(hwloc, options.cpus, outer_topology) {
  if (options.workers > max_workers) throw Error("a runtime has at most " + std::to_string(max_workers) + " workers");
  const auto cpus = static_cast<unsigned>(topology_.cpus().size());
  const unsigned count = options.workers != 0 ? options.workers : std::min(cpus, cgroup_cpu_quota().value_or(cpus));
  // Two programs that each pinned a few workers would choose the same CPUs.
  pinned_ = options.pinning == Pinning::cores || (options.pinning == Pinning::automatic && count >= cpus);
  const std::vector<Worker> workers = place(count);
  scheduler_ = std::make_shared<Scheduler>(workers);
  try {
    threads_.reserve(count);
    for (const Worker& worker : workers) start(worker, hwloc);
    // Workers that are not pinned belong to no node, and a policy that the user has set comes first.
    if (pinned_ && nodes_.size() > 1 && hwloc.has_default_memory_policy()) binder_ = hwloc;
  } catch (...) {
    stop();
    throw;
  }
}

const Topology::Cpu& WorkerPools::cpu_of(unsigned worker) const {
  return topology_.cpus()[worker % topology_.cpus().size()];
}

std::vector<Worker> WorkerPools::place(unsigned count) {
  std::map<unsigned, unsigned> nodes;
  std::map<std::pair<unsigned, unsigned>, unsigned> pools;
  std::vector<Worker> workers;
  for (unsigned id = 0; id < count; ++id) {
    const Topology::Cpu& cpu = cpu_of(id);
    const unsigned pool = index_of(pools, {cpu.numa_node, cpu.last_cache});
    if (pool == pools_.size()) pools_.push_back({.numa_node = cpu.numa_node});
    pools_[pool].cpus.push_back(cpu.number);
    const unsigned node = index_of(nodes, cpu.numa_node);
    if (node == nodes_.size()) nodes_.push_back(cpu.numa_node);
    workers.push_back({id, pool, node, pinned_ ? static_cast<int>(cpu.number) : -1});
  }
  return workers;
}

void WorkerPools::start(const Worker& worker, const HwlocHandle& hwloc) {
  std::thread& thread =
      threads_.emplace_back(start_thread("octad-" + std::to_string(worker.id), [this, id = worker.id] {
        outer_topology = &topology_;
        scheduler_->serve(id);
        if (last_task_) last_task_(scheduler_->worker(id));
      }));
  std::vector<unsigned> numbers;
  for (const Topology::Cpu& cpu : worker.cpu >= 0 ? std::span(&cpu_of(worker.id), 1) : topology_.cpus())
    numbers.push_back(cpu.number);
  // Where a sandbox forbids pinning, the thread keeps the mask that it inherited, and all else works.
  pinned_ &= hwloc.confine(thread, numbers);
}

Arenas::Placement WorkerPools::placement_on(unsigned node) const {
  Arenas::Placement placement{.workers = 0};
  for (unsigned id = 0; id < scheduler_->workers(); ++id)
    placement.workers += scheduler_->worker(id).node == node ? 1U : 0U;
  if (binder_)
    placement.bind = [hwloc = *binder_, number = nodes_[node]](auto bytes) { hwloc.prefer_node(bytes, number); };
  return placement;
}

void WorkerPools::stop(std::function<void(const Worker&)> last_task) {
  last_task_ = std::move(last_task);
  scheduler_->shut_down();
  for (std::thread& thread : threads_) thread.join();
  threads_.clear();
}

}  // namespace octad::detail
