#include "device/opencl/cost_model.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <octad/error.hpp>
#include <tuple>

#include "device/opencl/tuning.hpp"

namespace octad::detail {
namespace {

// The operations that the kernels do besides the job's own functions, as counted in their source.
constexpr Operations per_step{.int_add = 4};
constexpr Operations per_pair{.int_add = 8};
constexpr Operations per_node{.int_add = 16};
constexpr Operations per_key_word{.int_add = 3, .int_mul = 1};
/// The probes that it takes to find a key in a full local table, and to learn that it is not there.
constexpr double probes_to_find = 2;
constexpr double probes_to_miss = 4;

constexpr std::array unroll_factors{1U, 2U, 4U, 8U};

double cycles_of(const Operations& counts, const Operations& cycles) {
  return counts.int_add * cycles.int_add + counts.int_mul * cycles.int_mul + counts.int_div * cycles.int_div +
         counts.fp_add * cycles.fp_add + counts.fp_mul * cycles.fp_mul + counts.fp_div * cycles.fp_div +
         counts.fp_sqrt * cycles.fp_sqrt;
}

double utilisation_of(const DeviceProfile& device, const Configuration& chosen) {
  const double tables = chosen.local_memory ? 1 : 0;
  if (!device.resources)
    return tables * static_cast<double>(table_bytes_in(device.local_bytes)) / std::max(device.local_bytes, 1.0);
  const ResourceFigures& parts = *device.resources;
  double most = 0;
  for (const auto kind : {&Resources::logic, &Resources::memory, &Resources::dsp}) {
    const double unit =
        parts.compute_unit.*kind + (chosen.unroll - 1) * parts.unrolled_copy.*kind + tables * parts.local_table.*kind;
    most = std::max(most, parts.fixed.*kind + chosen.compute_units * unit);
  }
  return most;
}

/// The number of pairs that become nodes in the arena.
double nodes_of(const KernelLoad& load, const Configuration& chosen) {
  return load.pairs * (chosen.local_memory ? 1 - load.folded_share : 1);
}

double compute_cycles_of(const DeviceProfile& device, const KernelLoad& load, const Configuration& chosen) {
  const auto cycles = [&](const Operations& counts) { return cycles_of(counts, device.cycles); };
  const double nodes = nodes_of(load, chosen);
  const double hashing = load.key_words * cycles(per_key_word);
  double map = load.items * (cycles(load.map) + cycles(per_step) / chosen.unroll) + load.pairs * cycles(per_pair) +
               nodes * cycles(per_node);
  if (chosen.local_memory) {
    const double accesses =
        nodes * probes_to_miss + (load.pairs - nodes) * (probes_to_find + load.key_words + load.atomics_per_fold);
    map += load.pairs * hashing + accesses * device.local_table_cycles;
  }
  // Only the first atomic on a slot or a node has to fetch it from memory.
  const double folds = std::max(nodes - load.groups, 0.0);
  const double table = load.slot_bytes == 0 ? 0
                                            : nodes * hashing + (nodes + folds) * device.global_atomic_cycles +
                                                  folds * (load.atomics_per_fold - 1) * device.local_atomic_cycles;
  if (device.resources) return (map / chosen.unroll + table) / chosen.compute_units;
  return map / chosen.compute_units + table / device.compute_units;
}

// This is Equation 3 of the Melia paper.
double memory_cycles_of(const DeviceProfile& device, const KernelLoad& load, const Configuration& chosen) {
  const auto transactions = [&](double bytes) { return std::ceil(bytes / device.transaction_bytes); };
  const double input = load.items / chosen.unroll * transactions(chosen.unroll * load.item_bytes);
  // Each node is written and then read, and so is its key's slot or first node.
  const double node_transactions = nodes_of(load, chosen) * (2 * transactions(load.node_bytes) + 2);
  const double parallelism = std::min(chosen.compute_units * device.unit_memory_parallelism, device.memory_parallelism);
  return device.memory_cycles * (input + node_transactions) / parallelism;
}

/// The numbers of compute units to try: each up to 8, then the powers of two, and last all that the device has.
std::vector<unsigned> unit_counts(const DeviceProfile& device) {
  const auto all = static_cast<unsigned>(device.compute_units);
  std::vector<unsigned> counts;
  for (unsigned units = 1; units < all; units += units < 8 ? 1 : units) counts.push_back(units);
  counts.push_back(all);
  return counts;
}

}  // namespace

std::size_t table_bytes_in(double local_bytes) {
  return std::min(tuning::local_table_bytes, static_cast<std::size_t>(local_bytes * most_utilisation));
}

Estimate estimate(const DeviceProfile& device, const KernelLoad& load, const Configuration& configuration) {
  const double utilisation = utilisation_of(device, configuration);
  const double megahertz = device.megahertz - device.megahertz_lost * utilisation;
  const double memory = memory_cycles_of(device, load, configuration);
  const double compute = compute_cycles_of(device, load, configuration);
  return {configuration, utilisation, megahertz, memory, compute, std::max(memory, compute) / megahertz / 1e6};
}

std::vector<Estimate> rank_configurations(const DeviceProfile& device, const KernelLoad& load,
                                          const OpenClOptions& given) {
  const bool can_have_table =
      load.slot_bytes != 0 && load.slot_bytes <= static_cast<double>(table_bytes_in(device.local_bytes));
  const auto choices = [](unsigned one, std::vector<unsigned> all) {
    return one != 0 ? std::vector{one} : std::move(all);
  };
  std::vector<Estimate> ranked;
  for (const bool local_memory : {false, true}) {
    if (can_have_table ? given.local_memory.value_or(local_memory) != local_memory : local_memory) continue;
    for (const unsigned unroll : choices(given.unroll, {unroll_factors.begin(), unroll_factors.end()})) {
      for (const unsigned units : choices(given.compute_units, unit_counts(device))) {
        ranked.push_back(estimate(device, load, {local_memory, unroll, units}));
      }
    }
  }
  std::erase_if(ranked, [](const Estimate& one) { return one.utilisation > most_utilisation + 1e-9; });
  if (ranked.empty()) throw Error("no configuration fits in 95% of " + device.name);
  std::ranges::stable_sort(ranked, {}, &Estimate::seconds);
  return ranked;
}

Configuration pick_from(const std::vector<Estimate>& ranked) {
  const auto simplicity = [&](const Estimate& one) {
    const bool slower = one.seconds > ranked.front().seconds * tuning::cost_model_tolerance;
    return std::tuple(slower, one.configuration.unroll, one.configuration.local_memory, one.seconds);
  };
  return std::ranges::min(ranked, {}, simplicity).configuration;
}

}  // namespace octad::detail
