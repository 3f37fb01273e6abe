#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <octad/runtime.hpp>
#include <octad/stats.hpp>
#include <octad/trace.hpp>

#include "script/compile/machine.hpp"

namespace octad::script {

class CublasProducts;

/// Runs scripts on the runtime's workers, or on its first device of the kind that the options name.
class RuntimeMachine final : public Machine {
 public:
  /// Is called after each run of a compiled loop, by one thread at a time.
  using LoopObserver = std::function<void(const Stats&, const Trace&)>;

  struct Measurements {
    double compile_seconds = 0;  ///< This includes the time to load kernels from the cache.
    Stats stats{};               ///< The statistics of the last compiled loop.
  };

  /// Throws if there is no such device. Matrices may take the memory that is free, up to `options.memory` if that is
  /// set.
  RuntimeMachine(Runtime& runtime, const RunOptions& options, LoopObserver observer = {});
  ~RuntimeMachine() override;

  [[nodiscard]] bool is_device() const override { return options_.backend != Backend::cpu; }
  CompiledKernel compile(const Kernel& kernel) override;
  void side_by_side(std::size_t count, const std::function<void(std::size_t)>& body) override;
  bool multiply_on_device(const Matrix& left, const Matrix& right, Matrix& product) override;

  /// Call this only while no script is running.
  [[nodiscard]] const Measurements& measurements() const { return measurements_; }

 private:
  struct Host;

  CompiledKernel compile_for_host(const Kernel& kernel);
  CompiledKernel compile_for_device(const Kernel& kernel);
  void save_measurements(const Stats& stats, const Trace& trace);

  Runtime& runtime_;
  RunOptions options_;
  LoopObserver observer_;
  std::mutex compiling_;
  std::unique_ptr<Host> host_;  // The host's compiler is set up on first use.
  std::unique_ptr<CublasProducts> cublas_;
  std::mutex measuring_;
  Measurements measurements_;
};

}  // namespace octad::script
