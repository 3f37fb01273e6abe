#pragma once

#include <memory>
#include <mutex>
#include <octad/runtime.hpp>
#include <octad/stats.hpp>
#include <octad/trace.hpp>

#include "script/compile/machine.hpp"

namespace octad::script {

/// The runtime's workers, or its first device of the kind that the options name.
class RuntimeMachine final : public Machine {
 public:
  struct Measurements {
    double compile_seconds = 0;  ///< With loading from the cache.
    Stats stats{};               ///< Of the last loop that was compiled.
    Trace trace{};
  };

  /// Throws if there is no such device. Matrices may take the options' memory, else what is free.
  RuntimeMachine(Runtime& runtime, const RunOptions& options);
  ~RuntimeMachine() override;

  [[nodiscard]] bool is_device() const override { return options_.backend != Backend::cpu; }
  CompiledKernel compile(const Kernel& kernel) override;
  void side_by_side(std::size_t count, const std::function<void(std::size_t)>& body) override;
  bool multiply_on_device(const Matrix& left, const Matrix& right, Matrix& product) override;

  /// While no script runs.
  [[nodiscard]] const Measurements& record() const { return measurements_; }

 private:
  struct Host;

  CompiledKernel compile_for_host(const Kernel& kernel);
  CompiledKernel compile_for_device(const Kernel& kernel);
  void save_measurements(const Stats& stats, const Trace& trace);

  Runtime& runtime_;
  RunOptions options_;
  std::mutex compiling_;
  std::unique_ptr<Host> host_;  // Made on first use.
  std::mutex measuring_;
  Measurements measurements_;
};

}  // namespace octad::script
