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

/// Shares of an FPGA.
struct Resources {
  double logic = 0;
  double memory = 0;
  double dsp = 0;
};

/// What a job's kernels take of one, as its compiler estimates.
struct ResourceFigures {
  Resources fixed;
  Resources compute_unit;
  Resources unrolled_copy;  ///< Each beyond the first, in each compute unit.
  Resources local_table;    ///< In each compute unit.
};

/// Cycles are those of one compute unit.
struct DeviceProfile {
  std::string name{};
  double megahertz = 0;
  double megahertz_lost = 0;  ///< When it is fully used.
  Operations cycles{};
  double local_atomic_cycles = 0;
  double local_table_cycles = 0;  ///< Of one access, which is atomic unless a work-group is one thread.
  double global_atomic_cycles = 0;
  double memory_cycles = 0;            ///< Of one transaction with global memory.
  double unit_memory_parallelism = 1;  ///< Transactions under way at once, for each compute unit.
  double memory_parallelism = 1;       ///< And for them all.
  double transaction_bytes = 0;        ///< The most that one thread gets from one.
  double compute_units = 0;
  double local_bytes = 0;
  /// For an FPGA, where a configuration takes resources, and unrolling copies the pipeline.
  std::optional<ResourceFigures> resources{};
};

/// Calls `visit(name, figure)` for each number but the resources.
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

/// Times an OpenCL device, and keeps the outcome in the cache.
DeviceProfile measure_profile(Device& device);
/// The one that was measured last, or else a new one.
DeviceProfile profile_of(Device& device);

}  // namespace octad::detail
