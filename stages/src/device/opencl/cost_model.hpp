// The cost model of Melia (Wang et al., 2016): a configuration takes max(memory cycles, compute cycles) / frequency.
#pragma once

#include <cstddef>
#include <octad/opencl_options.hpp>
#include <vector>

#include "device/opencl/profile.hpp"

namespace octad::detail {

struct Configuration {
  bool operator==(const Configuration&) const = default;

  bool local_memory = false;
  unsigned unroll = 1;
  unsigned compute_units = 1;
};

/// The work that a job gives the map and table kernels.
struct KernelLoad {
  double items = 1;
  double pairs = 1;
  double groups = 0;
  double folded_share = 1;  ///< The share of the pairs that would find their key in a local table.
  Operations map{};         ///< The operations that the job's map does for each item.
  double item_bytes = 0;
  double node_bytes = 0;
  double slot_bytes = 0;  ///< The size of a local table's slot, or 0 for a job that cannot use one.
  double key_words = 0;
  double atomics_per_fold = 0;
};

struct Estimate {
  Configuration configuration;
  double utilisation;  ///< The share that it takes of the resource that it uses most.
  double megahertz;
  double memory_cycles;
  double compute_cycles;
  double seconds;
};

inline constexpr double most_utilisation = 0.95;

/// The size of a work-group's table on a device with this much local memory.
std::size_t table_bytes_in(double local_bytes);

Estimate estimate(const DeviceProfile& device, const KernelLoad& load, const Configuration& configuration);

/// Estimates each configuration that agrees with `given` and fits the device, and returns them with the fastest first.
/// Throws if there are none.
std::vector<Estimate> rank_configurations(const DeviceProfile& device, const KernelLoad& load,
                                          const OpenClOptions& given = {});
/// Returns the simplest of the configurations that the model cannot tell from the fastest.
Configuration pick_from(const std::vector<Estimate>& ranked);

}  // namespace octad::detail
