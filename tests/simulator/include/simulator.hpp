// Runs CUDA code with no GPU, in the least forgiving way that CUDA allows. This is how tests steer it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace simulator {

/// A bug that the simulator puts into correct code, to show that the tests would catch it.
enum class Plant { nothing, missing_barrier, missing_event_wait, non_atomic_insert };

/// At the start they come from $OCTAD_SIM_SEED, $OCTAD_SIM_DEVICES, $OCTAD_SIM_FAIL and $OCTAD_SIM_PLANT.
struct Settings {
  std::uint64_t seed = 1;
  int devices = 1;  ///< 0: there is no driver.
  std::size_t device_bytes = std::size_t{512} << 20;
  std::uint64_t failing_call = 0;  ///< Counted from 1; 0: none.
  Plant plant = Plant::nothing;
};

/// What has happened since the last `restart`.
struct Counts {
  std::uint64_t calls = 0;
  std::uint64_t copies_queued_during_kernels = 0;  ///< To a device, while a kernel was queued and unfinished.
  std::vector<std::uint64_t> launches{};           ///< On each device.
  std::size_t live_objects = 0;                    ///< Buffers, streams and events.
};

/// Also forgets a fault, which otherwise fails every later call.
void restart(const Settings& settings);
Counts counts();

// For the stand-ins of CUDA's headers.

struct Launch {
  unsigned blocks;
  unsigned threads;
  std::size_t shared_bytes;
  std::function<void()> kernel;
  std::span<std::byte> static_shared{};  ///< Of generated code.
};

void barrier();
/// Another of the block's threads may run.
void switch_point();
bool planted(Plant plant);

}  // namespace simulator
