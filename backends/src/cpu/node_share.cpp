#include "cpu/node_share.hpp"

#include <algorithm>
#include <tuple>

#include "cpu/topology.hpp"
#include "os/cgroup.hpp"
#include "support/arithmetic.hpp"

namespace octad::detail {

std::vector<unsigned> allowed_cpus() {
  std::vector<Topology::Cpu> cpus = Topology(HwlocHandle(), {}).cpus();
  std::ranges::sort(cpus, {}, [](const Topology::Cpu& cpu) {
    return std::tuple(cpu.package, cpu.numa_node, cpu.last_cache, cpu.core, cpu.number);
  });
  std::vector<unsigned> numbers(cpus.size());
  std::ranges::transform(cpus, numbers.begin(), &Topology::Cpu::number);
  return numbers;
}

RuntimeOptions with_share_of(const std::vector<unsigned>& cpus, unsigned index, unsigned sharers,
                             RuntimeOptions options) {
  if (sharers == 1 || !options.cpus.empty()) return options;
  const auto start = [&](std::size_t total, unsigned sharer) { return share_start(total, sharers, sharer); };
  // With too few CPUs to go round, the system's scheduler is the better judge.
  if (cpus.size() >= sharers)
    options.cpus.assign(cpus.data() + start(cpus.size(), index), cpus.data() + start(cpus.size(), index + 1));
  const std::size_t usable = std::min<std::size_t>(cpus.size(), cgroup_cpu_quota().value_or(UINT32_MAX));
  if (options.workers == 0)
    options.workers = std::max(static_cast<unsigned>(start(usable, index + 1) - start(usable, index)), 1U);
  return options;
}

}  // namespace octad::detail
