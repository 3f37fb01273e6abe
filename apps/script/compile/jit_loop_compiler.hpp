#pragma once

#include <map>
#include <memory>
#include <string_view>

#include "script/compile/machine.hpp"
#include "script/interpret/loop_compiler.hpp"

namespace octad::script {

enum class Compiling {
  automatic,  ///< A loop is compiled once it is hot, or at once if the user has asked for a device.
  always,
  never
};

/// Decides whether a parfor is worth compiling, and then takes it through the steps of this folder: `plan_loop`,
/// `generate`, `Machine::compile` and `run_compiled`.
class JitLoopCompiler final : public LoopCompiler {
 public:
  JitLoopCompiler(Machine& machine, Compiling compiling) : machine_(machine), compiling_(compiling) {}

  bool try_run(const PendingLoop& pending) override;
  [[nodiscard]] std::unique_ptr<LoopCompiler> for_section() const override;

 private:
  /// What is remembered of a parfor between its runs.
  struct Profile {
    double work = 0;
    bool has_warned = false;
  };

  /// Whether the user wants every loop compiled, however short it is.
  [[nodiscard]] bool is_demanded() const { return compiling_ == Compiling::always || machine_.is_device(); }
  /// Adds the work of this run to the loop's profile, and returns whether the sum repays compiling.
  bool is_hot(const Statement& loop, double work);
  /// A failure of the host's compiler is only a warning, and gives an empty function.
  [[nodiscard]] CompiledKernel compile(const Kernel& kernel, const Context& context) const;
  /// Warns once for each loop, and only if compiling was demanded.
  void warn_interpreted(const PendingLoop& pending, std::string_view why);

  Machine& machine_;
  Compiling compiling_;
  std::map<const Statement*, Profile> profiles_;
};

}  // namespace octad::script
