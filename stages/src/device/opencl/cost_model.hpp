// Melia's design flow (Wang et al., 2016): a configuration takes max(memory cycles, compute cycles) / frequency.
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

/// What a job asks of the map and table kernels.
struct KernelLoad {
  double items = 1;
  double pairs = 1;
  double groups = 0;
  double folded_share = 1;  ///< Of the pairs, which would find their key in a local table.
  Operations map{};         ///< For each item.
  double item_bytes = 0;
  double node_bytes = 0;
  double slot_bytes = 0;  ///< Of a local table; 0 for a job that cannot use one.
  double key_words = 0;
  double atomics_per_fold = 0;
};

struct Estimate {
  Configuration configuration;
  double utilisation;  ///< Of the resource that it uses most.
  double megahertz;
  double memory_cycles;
  double compute_cycles;
  double seconds;
};

inline constexpr double most_utilisation = 0.95;

/// Of a work-group's table.
std::size_t table_bytes_in(double local_bytes);

Estimate estimate(const DeviceProfile& device, const KernelLoad& load, const Configuration& configuration);

/// Those that agree with `given` and fit the device, the fastest first. Throws if there are none.
std::vector<Estimate> rank_configurations(const DeviceProfile& device, const KernelLoad& load,
                                          const OpenClOptions& given = {});
/// The simplest of those that the model cannot tell from the fastest.
Configuration pick_from(const std::vector<Estimate>& ranked);

}  // namespace octad::detail
