#pragma once

#include <atomic>
#include <filesystem>
#include <memory>
#include <octad/runtime.hpp>
#include <vector>

#include "cpu/worker_pools.hpp"
#include "device/device_set.hpp"
#include "device/kept_arrays.hpp"
#include "memory/budget.hpp"
#include "memory/task_pool.hpp"
#include "os/control_thread.hpp"
#include "runtime/buffer_sizes.hpp"
#include "scheduler/scheduler.hpp"

namespace octad::detail {

/// What a `Runtime` holds. The shared parts are those that a handle or a result may need after it has gone.
class Engine {
 public:
  explicit Engine(const RuntimeOptions& options);
  Engine(const Engine&) = delete;
  Engine& operator=(const Engine&) = delete;
  ~Engine();

  [[nodiscard]] const std::shared_ptr<Scheduler>& scheduler() const { return workers_.scheduler(); }
  [[nodiscard]] const std::shared_ptr<NodeAllocators>& allocators() const { return allocators_; }
  [[nodiscard]] const std::shared_ptr<ControlThread>& control() const { return control_; }
  /// The pool for the tasks that this thread starts.
  TaskPool& task_pool() { return *task_pools_[scheduler()->home_seat().worker.id]; }
  Tuning& tuning() { return tuning_; }
  [[nodiscard]] const std::filesystem::path& tmpdir() const { return tmpdir_; }
  std::size_t default_memory();
  /// Returns the options with a bound on memory, and with no more workers than that bound has room for.
  RunOptions bounded(RunOptions options);

  DeviceSet& devices(Backend backend) { return backend == Backend::cuda ? cuda_ : opencl_; }
  KeptArrays& kept_arrays() { return kept_arrays_; }
  /// The number of streams that each job has on each device.
  [[nodiscard]] unsigned streams() const { return streams_; }

  [[nodiscard]] RuntimeInfo info();
  /// Describes the CPUs in one line. Unlike `info`, it starts no device.
  [[nodiscard]] std::string machine() const {
    return workers_.topology().cpu_model() + ": " + workers_.topology().description();
  }
  /// Throws unless jobs can run on `backend`.
  void require(Backend backend);

 private:
  WorkerPools workers_;
  Tuning tuning_;
  std::shared_ptr<NodeAllocators> allocators_;
  std::vector<TaskPool::Owner> task_pools_;
  std::shared_ptr<ControlThread> control_ = std::make_shared<ControlThread>();
  DeviceSet cuda_;
  DeviceSet opencl_;
  KeptArrays kept_arrays_;
  unsigned streams_;
  std::filesystem::path tmpdir_;
  std::atomic<std::size_t> default_memory_ = 0;
  std::atomic<Instant> memory_polled_{};
};

}  // namespace octad::detail
