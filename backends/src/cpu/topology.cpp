#include "cpu/topology.hpp"

#include <hwloc.h>

#include <algorithm>
#include <map>
#include <octad/error.hpp>
#include <set>
#include <utility>

#include "support/arithmetic.hpp"

namespace octad::detail {
namespace {

using Cpu = Topology::Cpu;

std::vector<unsigned> chosen_cpus(std::vector<unsigned> allowed, std::span<const unsigned> wanted) {
  for (const unsigned cpu : wanted) {
    if (!std::ranges::binary_search(allowed, cpu))
      throw Error("CPU " + std::to_string(cpu) + " is not among those that this thread may use");
  }
  if (!wanted.empty()) std::erase_if(allowed, [&](unsigned cpu) { return std::ranges::count(wanted, cpu) == 0; });
  return allowed;
}

std::vector<unsigned> numbers_of(const std::vector<Cpu>& cpus) {
  std::vector<unsigned> numbers(cpus.size());
  std::ranges::transform(cpus, numbers.begin(), &Cpu::number);
  std::ranges::sort(numbers);
  return numbers;
}

std::string model_of(hwloc_topology_t topology) {
  hwloc_obj_t package = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PACKAGE, 0);
  const char* model = package != nullptr ? hwloc_obj_get_info_by_name(package, "CPUModel") : nullptr;
  return model != nullptr ? model : "unknown CPU";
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

Topology::Topology(const HwlocHandle& hwloc, std::span<const unsigned> wanted, const Topology* outer)
    : cpu_model_(model_of(hwloc.get())) {
  hwloc_topology_t topology = hwloc.get();
  const std::vector<unsigned> chosen =
      chosen_cpus(outer != nullptr ? numbers_of(outer->cpus()) : hwloc.allowed_cpus(), wanted);
  for (hwloc_obj_t unit = hwloc_get_obj_by_type(topology, HWLOC_OBJ_PU, 0); unit != nullptr; unit = unit->next_cousin) {
    if (std::ranges::binary_search(chosen, unit->os_index)) cpus_.push_back(describe(topology, unit));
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

}  // namespace octad::detail
