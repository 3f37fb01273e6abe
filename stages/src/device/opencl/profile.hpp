// What the cost model knows of a device.
#pragma once

#include <optional>
#include <string>

namespace octad::detail {

/// Counts of the instructions in Melia's Table 1, or the cycles that each takes.
struct Operations {
  double int_add = 0;
  double int_mul = 0;
  double int_div = 0;
  double fp_add = 0;
  double fp_mul = 0;
  double fp_div = 0;
  double fp_sqrt = 0;
};

/// Shares of an FPGA's three kinds of resource, from 0 to 1.
struct Resources {
  double logic = 0;
  double memory = 0;
  double dsp = 0;
};

/// The resources that a job's kernels take on an FPGA, as its compiler estimates them.
struct ResourceFigures {
  Resources fixed;
  Resources compute_unit;
  Resources unrolled_copy;  ///< What each unrolled copy beyond the first adds to a compute unit.
  Resources local_table;    ///< What the local table adds to a compute unit.
};

/// A device's speeds and sizes. All counts of cycles are those of one compute unit.
struct DeviceProfile {
  std::string name{};
  double megahertz = 0;
  double megahertz_lost = 0;  ///< How much the frequency falls when the device is fully used.
  Operations cycles{};
  double local_atomic_cycles = 0;
  double local_table_cycles = 0;  ///< One access to a local table, which is atomic unless a work-group is one thread.
  double global_atomic_cycles = 0;
  double memory_cycles = 0;            ///< The latency of one transaction with global memory.
  double unit_memory_parallelism = 1;  ///< The transactions that one compute unit can have under way at once.
  double memory_parallelism = 1;       ///< The transactions that the whole device can have under way at once.
  double transaction_bytes = 0;        ///< The most that one thread gets from one transaction.
  double compute_units = 0;
  double local_bytes = 0;
  /// This is set only for an FPGA, where a configuration takes resources and unrolling copies the pipeline.
  std::optional<ResourceFigures> resources{};
};

/// Calls `visit(name, figure)` for each number in `profile`, except the resources.
void for_each_figure(auto& profile, auto visit) {
  visit("megahertz", profile.megahertz);
  visit("megahertz_lost", profile.megahertz_lost);
  visit("int_add_cycles", profile.cycles.int_add);
  visit("int_mul_cycles", profile.cycles.int_mul);
  visit("int_div_cycles", profile.cycles.int_div);
  visit("fp_add_cycles", profile.cycles.fp_add);
  visit("fp_mul_cycles", profile.cycles.fp_mul);
  visit("fp_div_cycles", profile.cycles.fp_div);
  visit("fp_sqrt_cycles", profile.cycles.fp_sqrt);
  visit("local_atomic_cycles", profile.local_atomic_cycles);
  visit("local_table_cycles", profile.local_table_cycles);
  visit("global_atomic_cycles", profile.global_atomic_cycles);
  visit("memory_cycles", profile.memory_cycles);
  visit("unit_memory_parallelism", profile.unit_memory_parallelism);
  visit("memory_parallelism", profile.memory_parallelism);
  visit("transaction_bytes", profile.transaction_bytes);
  visit("compute_units", profile.compute_units);
  visit("local_bytes", profile.local_bytes);
}

class Device;

/// Measures an OpenCL device, and stores its profile in the cache.
DeviceProfile measure_profile(Device& device);
/// Returns the device's cached profile, and measures the device only if there is none.
DeviceProfile profile_of(Device& device);

}  // namespace octad::detail
