// The simulator runs CUDA code with no GPU, in the least forgiving way that CUDA allows. Tests control it through this
// header.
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

/// The number that $OCTAD_SIM_MULTIPROCESSORS gives, or 1.
int usual_multiprocessors();

/// A process's first settings come from $OCTAD_SIM_SEED, $OCTAD_SIM_DEVICES, $OCTAD_SIM_FAIL and $OCTAD_SIM_PLANT.
struct Settings {
  std::uint64_t seed = 1;
  int devices = 1;  ///< With 0, there is no driver.
  std::size_t device_bytes = std::size_t{512} << 20;
  std::uint64_t failing_call = 0;  ///< The CUDA call that fails, counted from 1. With 0, none does.
  Plant plant = Plant::nothing;
  int multiprocessors = usual_multiprocessors();
  bool has_kernels = true;  ///< If not, the program was compiled only for other GPUs.
};

/// What has happened since the last `restart`.
struct Counts {
  std::uint64_t calls = 0;
  /// The copies to a device that were queued while a kernel was unfinished.
  std::uint64_t copies_queued_during_kernels = 0;
  std::vector<std::uint64_t> launches{};  ///< The launches on each device.
  std::vector<unsigned> grids{};          ///< The blocks of each launch, in order.
  std::size_t live_objects = 0;           ///< The buffers, streams and events that exist.
};

/// Applies `settings` and resets the counts. It also clears a kernel's fault, which would fail every later call.
void restart(const Settings& settings);
Counts counts();

// The rest is used by the stand-ins for CUDA's headers.

struct Launch {
  unsigned blocks;
  unsigned threads;
  std::size_t shared_bytes;
  std::function<void()> kernel;
  std::span<std::byte> static_shared{};  ///< The `__shared__` variables of generated code.
};

void barrier();
/// Lets another of the block's threads run.
void switch_point();
bool planted(Plant plant);

}  // namespace simulator
