#include "device/opencl/profile.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <map>
#include <mutex>

#include "device/opencl/grid.hpp"
#include "device/opencl/tuning.hpp"
#include "jit/code_cache.hpp"
#include "opencl/opencl_device.hpp"
#include "support/clock.hpp"

namespace octad::detail {
namespace {

constexpr std::string_view probes_source =
#include "probes.cl.text"
    ;

enum class Probe : cl_uint {
  int_add,
  int_mul,
  int_div,
  fp_add,
  fp_mul,
  fp_div,
  fp_sqrt,
  local_atomic,
  local_load,
  global_atomic,
  dependent_loads,
  independent_loads
};

/// Runs the probes on one device.
class Prober {
 public:
  explicit Prober(OpenClDevice& device)
      : device_(device),
        program_(device.build_for_group(map_group_threads_of(device.limits()), std::string(probes_source))),
        bytes_(std::min(tuning::probed_bytes, std::bit_floor(device.limits().global_bytes / 64))),
        buffer_(device.scratch_buffer(bytes_)),
        queue_(device.make_queue()) {
    queue_->clear(reinterpret_cast<std::byte*>(buffer_.get()), bytes_);
  }

  /// The seconds that one step takes on a single thread.
  double latency(Probe probe) { return seconds_per_step(probe, 1, 1); }

  /// The mean seconds for each step when this many compute units are fully busy.
  double seconds(Probe probe, unsigned units) {
    return seconds_per_step(probe, units * groups_per_unit(device_.limits()), program_.threads);
  }

 private:
  double seconds_per_step(Probe probe, unsigned groups, unsigned threads) {
    // This takes the best of a few runs, since the first may also compile. It stops at a run that is too short to
    // measure.
    const auto least_of = [&](cl_uint steps, Duration useful) {
      Duration least = Duration::max();
      for (unsigned trial = 0; trial < tuning::probe_trials && least >= useful; ++trial) {
        least = std::min(least, run(probe, groups, threads, steps));
      }
      return least;
    };
    const Duration idle = least_of(0, {});
    for (cl_uint steps = 1;; steps *= 2) {
      const Duration busy = std::max(least_of(steps, idle + tuning::probe_time) - idle, Duration(1));
      if (busy >= tuning::probe_time || steps > UINT32_MAX / 4)
        return std::chrono::duration<double>(busy).count() / steps / groups / threads;
    }
  }

  Duration run(Probe probe, unsigned groups, unsigned threads, cl_uint steps) {
    const auto mask = static_cast<cl_uint>(bytes_ / sizeof(cl_uint) - 1);
    const std::array<KernelArgument, 6> arguments{buffer_.get(), mask, probe, steps, cl_uint{1}, salt_ += steps};
    const Instant start = Clock::now();
    program_.module->run(*queue_, "probe", groups, threads, arguments);
    queue_->finish();
    return Clock::now() - start;
  }

  OpenClDevice& device_;
  Fitted<OpenClProgram> program_;
  std::size_t bytes_;
  cl_uint salt_ = 0;
  OpenClOwned<cl_mem> buffer_;
  std::unique_ptr<DeviceQueue> queue_;
};

DeviceProfile probe_device(OpenClDevice& device) {
  const OpenClLimits& limits = device.limits();
  DeviceProfile profile{.name = limits.name, .megahertz = limits.megahertz > 1 ? limits.megahertz : 1000.0};
  profile.compute_units = limits.compute_units;
  profile.local_bytes = static_cast<double>(limits.local_bytes);
  // A GPU coalesces its threads' loads, so one vector for each thread is enough. A CPU runs the threads one after
  // another, so each loads whole cache lines.
  profile.transaction_bytes =
      static_cast<double>(limits.is_gpu ? 16 : std::max<std::size_t>(limits.cache_line_bytes, 16));

  Prober prober(device);
  const double hertz = profile.megahertz * 1e6;
  const auto cycles = [&](Probe probe) {
    return prober.seconds(probe, limits.compute_units) * hertz * limits.compute_units;
  };
  const double cheap = cycles(Probe::int_add) / 2;
  const auto beyond_cheap = [&](Probe probe) { return std::max(cycles(probe) - cheap, cheap); };
  profile.cycles = {cheap,
                    beyond_cheap(Probe::int_mul),
                    beyond_cheap(Probe::int_div),
                    cycles(Probe::fp_add),
                    cycles(Probe::fp_mul),
                    cycles(Probe::fp_div),
                    cycles(Probe::fp_sqrt)};
  profile.local_atomic_cycles = cycles(Probe::local_atomic);
  profile.local_table_cycles =
      map_group_threads_of(limits) == 1 ? cycles(Probe::local_load) : profile.local_atomic_cycles;
  profile.global_atomic_cycles = cycles(Probe::global_atomic);
  const double latency = prober.latency(Probe::dependent_loads);
  profile.memory_cycles = latency * hertz;
  profile.unit_memory_parallelism = latency / prober.seconds(Probe::independent_loads, 1);
  profile.memory_parallelism = std::max(latency / prober.seconds(Probe::independent_loads, limits.compute_units),
                                        profile.unit_memory_parallelism);
  return profile;
}

std::string cache_key(const OpenClDevice& device) {
  std::string key = "profile\n" + device.limits().identity + '\n' + std::to_string(device.limits().compute_units);
  const DeviceProfile any;
  for_each_figure(any, [&](const char* name, double /*figure*/) { key.append(" ").append(name); });
  return key.append(probes_source);
}

std::string as_bytes(const DeviceProfile& profile) {
  std::string bytes;
  for_each_figure(profile, [&](const char* /*name*/, double figure) {
    bytes.append(std::bit_cast<std::array<char, sizeof figure>>(figure).data(), sizeof figure);
  });
  return bytes;
}

DeviceProfile from_bytes(const OpenClDevice& device, std::string_view bytes) {
  DeviceProfile profile{.name = device.name()};
  for_each_figure(profile, [&](const char* /*name*/, double& figure) {
    bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(&figure), sizeof figure));
  });
  return profile;
}

/// Profiles are also kept in memory, for a process that has no cache on disk.
struct KnownProfiles {
  std::mutex mutex;
  std::map<std::string, DeviceProfile> by_key;
};

DeviceProfile profile_for(OpenClDevice& device, bool afresh) {
  static auto* const known = new KnownProfiles;  // This is never destroyed, since a job may still be running at exit.
  const std::string key = cache_key(device);
  const std::lock_guard lock(known->mutex);
  if (!afresh && known->by_key.contains(key)) return known->by_key[key];
  if (const auto kept = afresh ? std::nullopt : CodeCache().find(key))
    return known->by_key[key] = from_bytes(device, *kept);
  const DeviceProfile measured = probe_device(device);
  CodeCache().store(key, as_bytes(measured));
  return known->by_key[key] = measured;
}

}  // namespace

DeviceProfile measure_profile(Device& device) { return profile_for(static_cast<OpenClDevice&>(device), true); }
DeviceProfile profile_of(Device& device) { return profile_for(static_cast<OpenClDevice&>(device), false); }

}  // namespace octad::detail
