#include "script/compile/jit_loop_compiler.hpp"

#include <algorithm>
#include <utility>

#include "script/compile/compiled_loop.hpp"
#include "script/compile/limits.hpp"

namespace octad::script {

// The work of a loop with no inner loops is known from its syntax, so a short one is declined without being planned.
bool JitLoopCompiler::try_run(const PendingLoop& pending) {
  const Statement& loop = pending.loop;
  const double count = pending.iterations.count();
  if (compiling_ == Compiling::never) return false;
  if (!is_demanded() && !loop.info.has_loops && !is_hot(loop, count * static_cast<double>(loop.info.nodes)))
    return false;

  std::optional<LoopPlan> plan;
  try {
    plan.emplace(plan_loop(loop, pending.iterations, pending.workspace, pending.evaluate));
  } catch (const Error& error) {
    warn_interpreted(pending, error.what());
    return false;
  }
  pending.context.line = loop.line;  // Evaluating the invariants has moved it.
  if (!is_demanded() && loop.info.has_loops && !is_hot(loop, count * plan->work)) return false;

  const GeneratedLoop generated = generate(*plan, pending.workspace, pending.seed, machine_.is_device());
  const CompiledKernel compiled = compile(generated.kernel, pending.context);
  if (compiled && run_compiled(*plan, generated, compiled, pending.workspace)) return true;
  warn_interpreted(pending, compiled ? "the sizes of its results could not be foreseen" : "there is no C++ compiler");
  return false;
}

std::unique_ptr<LoopCompiler> JitLoopCompiler::for_section() const {
  return std::make_unique<JitLoopCompiler>(machine_, compiling_);
}

bool JitLoopCompiler::is_hot(const Statement& loop, double work) {
  const double cost =
      std::max(limits::work_to_compile, limits::work_to_compile_node * static_cast<double>(loop.info.nodes));
  return work >= limits::work_to_launch && (profiles_[&loop].work += work) >= cost;
}

CompiledKernel JitLoopCompiler::compile(const Kernel& kernel, const Context& context) const {
  try {
    return machine_.compile(kernel);
  } catch (const Error& error) {
    if (machine_.is_device()) throw;
    const std::string_view message = error.what();
    context.warn(
        fmt::format("loops are interpreted, since {}", message.substr(0, message.find_last_not_of(":\n") + 1)));
    return {};
  }
}

void JitLoopCompiler::warn_interpreted(const PendingLoop& pending, std::string_view why) {
  if (!is_demanded() || std::exchange(profiles_[&pending.loop].has_warned, true)) return;
  pending.context.line = pending.loop.line;
  pending.context.warn(fmt::format("this parfor is interpreted: {}", why));
}

}  // namespace octad::script
