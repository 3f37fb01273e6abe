// The workers that all jobs, loops and tasks run on. A program usually has one runtime.
//
//     octad::Runtime runtime;                 // A worker for each CPU that the process may use.
//     octad::Runtime small({.workers = 2});
#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <octad/options.hpp>
#include <string>
#include <vector>

namespace octad {

namespace detail {
class Engine;
}

enum class Pinning {
  automatic,  ///< Pin when the workers fill the allowed CPUs.
  cores,
  none
};

struct RuntimeOptions {
  unsigned workers = 0;  ///< 0: what the affinity mask and the cgroup's CPU quota allow.
  Pinning pinning = Pinning::automatic;
  std::size_t local_store = 0;      ///< 0, or the bytes of a local store to emulate strictly: 64 KiB or more.
  std::filesystem::path tmpdir{};   ///< For temporary files; empty: $TMPDIR, else /tmp.
  std::vector<unsigned> cpus{};     ///< The CPUs to use, as `taskset` numbers them; empty: all that are allowed.
  std::vector<unsigned> devices{};  ///< The devices to use, from 0 in the order of `info()`; empty: all.
  unsigned streams = 0;             ///< The streams that each job has on each device; 0: chosen.
};

struct RuntimeInfo {
  /// Workers that share a NUMA node and a last-level cache.
  struct Pool {
    unsigned numa_node = 0;
    std::vector<unsigned> cpus{};  ///< The CPU of each worker.
  };

  struct BackendStatus {
    Backend backend = Backend::cpu;
    bool available = false;
    std::string detail{};  ///< The device, or why there is none.
  };

  unsigned workers = 0;
  bool pinned = false;
  std::string topology{};
  std::string simd{};  ///< The instruction set that the vector code has chosen.
  std::vector<Pool> pools{};
  std::vector<BackendStatus> backends{};
};

/// The workers and their memory. It may be used from many threads at once, and from inside a job.
class Runtime {
 public:
  explicit Runtime(const RuntimeOptions& options = {});
  Runtime(const Runtime&) = delete;
  Runtime& operator=(const Runtime&) = delete;
  /// Cancels what is unfinished, and waits for the units in flight.
  ~Runtime();

  /// The most threads that run user code at one time.
  [[nodiscard]] unsigned workers() const;
  [[nodiscard]] RuntimeInfo info() const;
  /// The bound on memory that a job which names none would get now.
  [[nodiscard]] std::size_t default_memory() const;

 private:
  friend detail::Engine& engine_of(Runtime& runtime) { return *runtime.engine_; }

  std::unique_ptr<detail::Engine> engine_;
};

}  // namespace octad
