// The simulator runs CUDA code with no GPU, in the least forgiving way that CUDA allows. Tests control it through this
// header.
#pragma once

#include <array>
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
  int resident_blocks = 4;  ///< The blocks that a multiprocessor holds, if their shared memory fits.
};

/// What kernels have done.
struct Operations {
  std::uint64_t global_atomics = 0;  ///< Those that read and write, as do the shared ones.
  std::uint64_t shared_atomics = 0;
  std::uint64_t compare_and_swaps = 0;
  std::uint64_t swaps = 0;  ///< The compare-and-swaps that succeeded.
  std::uint64_t global_acquires = 0;
  std::uint64_t sleeps = 0;
  std::uint64_t warp_waits = 0;
  std::uint64_t warp_waits_under_lock = 0;
};

/// What has happened since the last `restart`.
struct Counts {
  std::uint64_t calls = 0;
  /// The copies to a device that were queued while a kernel was unfinished.
  std::uint64_t copies_queued_during_kernels = 0;
  std::vector<std::uint64_t> launches{};  ///< The launches on each device.
  std::vector<unsigned> grids{};          ///< The blocks of each launch, in order.
  std::size_t live_objects = 0;           ///< The buffers, streams and events that exist.
  std::uint64_t bytes_in = 0;
  std::uint64_t bytes_out = 0;
  std::uint64_t bytes_cleared = 0;
  std::uint64_t allocations = 0;
  std::uint64_t device_bytes = 0;  ///< All that has been allocated on devices, and in pinned memory.
  std::uint64_t pinned_bytes = 0;
  Operations operations{};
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
Operations& operations();
void note_lock(bool held);
/// Returns some of the warp's threads that have come to the same `place` in the code.
unsigned threads_at(const void* place);
/// Waits for the warp's threads in `mask`, and returns the word that each has brought, by its lane.
std::array<std::uint64_t, 32> exchange_in_warp(unsigned mask, std::uint64_t word);

}  // namespace simulator
