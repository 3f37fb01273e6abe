#include "cpu/topology.hpp"

#include <hwloc.h>

#include <algorithm>
#include <map>
#include <new>
#include <octad/error.hpp>
#include <set>
#include <utility>

#include "arithmetic.hpp"

namespace octad::detail {
namespace {

using Cpu = Topology::Cpu;
using Bitmap = std::unique_ptr<hwloc_bitmap_s, decltype(&hwloc_bitmap_free)>;

Bitmap empty_bitmap() {
  Bitmap bitmap(hwloc_bitmap_alloc(), hwloc_bitmap_free);
  if (!bitmap) throw std::bad_alloc();
  return bitmap;
}

// hwloc's topology follows the cgroup's cpuset, but not the affinity mask.
Bitmap allowed_cpus(hwloc_topology_t topology, std::span<const unsigned> wanted) {
  Bitmap allowed = empty_bitmap();
  if (hwloc_get_cpubind(topology, allowed.get(), HWLOC_CPUBIND_THREAD) != 0) hwloc_bitmap_fill(allowed.get());
  hwloc_bitmap_and(allowed.get(), allowed.get(), hwloc_topology_get_topology_cpuset(topology));
  if (wanted.empty()) return allowed;
  Bitmap chosen = empty_bitmap();
  for (const unsigned cpu : wanted) {
    if (hwloc_bitmap_isset(allowed.get(), cpu) == 0) {
      throw Error("CPU " + std::to_string(cpu) + " is not among those that this thread may use");
    }
    hwloc_bitmap_set(chosen.get(), cpu);
  }
  return chosen;
}

Cpu describe(hwloc_topology_t topology, hwloc_obj_t unit) {
  const auto index_of = [&](hwloc_obj_type_t type, unsigned otherwise) {
    const hwloc_obj* ancestor = hwloc_get_ancestor_obj_by_type(topology, type, unit);
    return ancestor != nullptr ? ancestor->logical_index : otherwise;
  };
  const auto share_of = [&](hwloc_obj_type_t type) -> std::size_t {
    const hwloc_obj* cache = hwloc_get_ancestor_obj_by_type(topology, type, unit);
    if (cache == nullptr) return 0;
    return cache->attr->cache.size / static_cast<std::size_t>(std::max(hwloc_bitmap_weight(cache->cpuset), 1));
  };
  const unsigned package = index_of(HWLOC_OBJ_PACKAGE, 0);
  return {.number = unit->os_index,
          .numa_node = static_cast<unsigned>(std::max(hwloc_bitmap_first(unit->nodeset), 0)),
          .package = package,
          .last_cache = index_of(HWLOC_OBJ_L3CACHE, package),
          .core = index_of(HWLOC_OBJ_CORE, unit->logical_index),
          .private_cache_bytes = share_of(HWLOC_OBJ_L2CACHE),
          .shared_cache_bytes = share_of(HWLOC_OBJ_L3CACHE)};
}

std::vector<Cpu> in_order_of_use(const std::vector<Cpu>& cpus) {
  std::map<unsigned, unsigned> threads_of_core;
  std::map<std::tuple<unsigned, unsigned, unsigned>, unsigned> cores_of_pool;
  std::map<std::tuple<unsigned, unsigned, unsigned>, unsigned> pools_of_node;
  std::multimap<std::tuple<unsigned, unsigned, unsigned>, Cpu> ranked;
  for (const Cpu& cpu : cpus) {
    const unsigned thread = threads_of_core[cpu.core]++;
    const unsigned core = cores_of_pool[{thread, cpu.numa_node, cpu.last_cache}]++;
    const unsigned pool = pools_of_node[{thread, core, cpu.numa_node}]++;
    ranked.emplace(std::tuple(thread, core, pool), cpu);
  }
  std::vector<Cpu> ordered;
  ordered.reserve(cpus.size());
  for (const auto& [rank, cpu] : ranked) ordered.push_back(cpu);
  return ordered;
}

std::string counted(const std::vector<Cpu>& cpus, unsigned Cpu::*part, const std::string& noun) {
  std::set<unsigned> distinct;
  for (const Cpu& cpu : cpus) distinct.insert(cpu.*part);
  return std::to_string(distinct.size()) + " " + noun + (distinct.size() == 1 ? "" : "s");
}

}  // namespace

void Topology::Destroy::operator()(hwloc_topology* topology) const { hwloc_topology_destroy(topology); }

Topology::Topology(std::span<const unsigned> wanted) {
  hwloc_topology_t topology = nullptr;
  if (hwloc_topology_init(&topology) != 0) throw Error("cannot start hwloc");
  topology_.reset(topology);
#if HWLOC_API_VERSION >= 0x00020500
  // Otherwise discovery moves the calling thread across every CPU, also outside its mask.
  hwloc_topology_set_flags(topology, HWLOC_TOPOLOGY_FLAG_DONT_CHANGE_BINDING);
#endif
  if (hwloc_topology_load(topology) != 0) throw Error("hwloc cannot read this machine's topology");

  const Bitmap allowed = allowed_cpus(topology, wanted);
  for (hwloc_obj_t unit = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); unit != nullptr; unit = unit->next_cousin) {
    if (hwloc_bitmap_isset(allowed.get(), unit->os_index) != 0) cpus_.push_back(describe(topology, unit));
  }
  if (cpus_.empty()) throw Error("hwloc finds no CPU that this thread may use");
  cpus_ = in_order_of_use(cpus_);
}

std::string Topology::description() const {
  return counted(cpus_, &Cpu::package, "package") + ", " + counted(cpus_, &Cpu::numa_node, "NUMA node") + ", " +
         counted(cpus_, &Cpu::core, "core") + ", " + counted(cpus_, &Cpu::number, "hardware thread") + "; each has " +
         std::to_string(cpus_.front().private_cache_bytes / KiB) + " KiB of L2 and " +
         std::to_string(cpus_.front().shared_cache_bytes / KiB) + " KiB of L3";
}

std::string Topology::cpu_model() const {
  hwloc_obj_t package = hwloc_get_obj_by_type(topology_.get(), HWLOC_OBJ_PACKAGE, 0);
  const char* model = package != nullptr ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
  return model != nullptr ? model : "unknown CPU";
}

bool Topology::confine(std::thread& thread, std::span<const Cpu> cpus) const {
  const Bitmap set = empty_bitmap();
  for (const Cpu& cpu : cpus) hwloc_bitmap_set(set.get(), cpu.number);
  return hwloc_set_thread_cpubind(topology_.get(), thread.native_handle(), set.get(), 0) == 0;
}

}  // namespace octad::detail
