#include <algorithm>
#include <atomic>
#include <exception>
#include <utility>

#include "script/compile/compiled_loop.hpp"
#include "script/interpret/evaluator.hpp"
#include "script/limits.hpp"

namespace octad::script {

// Within a parfor, another is a plain loop.
void Evaluator::execute_parfor(const Statement& loop) {
  const Iterations iterations = iterations_of(loop);
  if (watch_ != nullptr || iterations.count() == 0) return execute_for(loop, iterations);
  if (iterations.count() > limits::iterations) refuse("a parfor of {:g} iterations is too long", iterations.count());
  const std::uint64_t seed = context_.next_seed();
  if (try_compiled(loop, iterations, seed)) return void(++counts_.compiled);

  ++counts_.interpreted;
  context_.line = loop.line;
  Watch watch(loop, iterations, workspace_);
  watch_ = &watch;
  const std::uint64_t random = context_.random;
  execute_for(loop, iterations, [&](double k) {
    watch.begin_iteration(k);
    context_.random = substream(seed, static_cast<std::uint64_t>(k));
  });
  context_.random = random;
  watch_ = nullptr;
}

bool Evaluator::try_compiled(const Statement& loop, const Iterations& iterations, std::uint64_t seed) {
  Machine& machine = *context_.machine;
  const bool is_demanded = settings_.compiling == Compiling::always || machine.is_device();
  const double plain_work = iterations.count() * static_cast<double>(loop.roles.nodes);
  if (settings_.compiling == Compiling::never) return false;
  if (!is_demanded && !loop.roles.has_loops && !repays_compiling(loop, plain_work)) return false;

  std::optional<LoopPlan> plan;
  try {
    plan.emplace(plan_loop(loop, iterations, workspace_, [&](const Expression& expression, std::optional<Extent> end) {
      end_ = end;
      return evaluate(expression);
    }));
  } catch (const Error& error) {
    explain_interpreting(loop, error.what());
  }
  end_.reset();
  context_.line = loop.line;
  if (!plan) return false;
  if (!is_demanded && loop.roles.has_loops && !repays_compiling(loop, iterations.count() * plan->work)) return false;

  const GeneratedLoop generated = generate(*plan, workspace_, seed, machine.is_device());
  const CompiledKernel compiled = compile(generated.kernel);
  if (compiled && run_compiled(*plan, generated, compiled, workspace_)) return true;
  explain_interpreting(loop, compiled ? "the sizes of its results could not be foreseen" : "there is no C++ compiler");
  return false;
}

CompiledKernel Evaluator::compile(const Kernel& kernel) const {
  try {
    return context_.machine->compile(kernel);
  } catch (const Error& error) {
    if (context_.machine->is_device()) throw;
    const std::string_view message = error.what();
    context_.warn(
        fmt::format("loops are interpreted, since {}", message.substr(0, message.find_last_not_of(":\n") + 1)));
    return {};
  }
}

bool Evaluator::repays_compiling(const Statement& loop, double work) {
  const double cost =
      std::max(limits::work_to_compile, limits::work_to_compile_node * static_cast<double>(loop.roles.nodes));
  return work >= limits::work_to_launch && (histories_[&loop].work += work) >= cost;
}

void Evaluator::explain_interpreting(const Statement& loop, std::string_view why) {
  if (settings_.compiling != Compiling::always && !context_.machine->is_device()) return;
  if (std::exchange(histories_[&loop].is_explained, true)) return;
  context_.line = loop.line;
  context_.warn(fmt::format("this parfor is interpreted: {}", why));
}

// Each section has a workspace of its own, and all but the first keep what they say until it is their turn.
void Evaluator::execute_sections(const Statement& parsec) {
  if (watch_ != nullptr) {
    for (const Block& section : parsec.blocks) execute(section);
    return;
  }
  struct Section {
    std::vector<Matrix> variables;
    std::vector<std::pair<Channel, std::string>> said;
    std::exception_ptr error;
    std::atomic<bool> is_abandoned = false;
  };
  std::vector<Section> sections(parsec.blocks.size());
  const std::uint64_t seed = context_.next_seed();

  context_.machine->side_by_side(sections.size(), [&](std::size_t number) {
    Section& section = sections[number];
    Evaluator own({workspace_.names, workspace_.functions}, context_, settings_, counts_);
    for (const Slot slot : parsec.sections[number].inputs) own.workspace_[slot] = workspace_[slot];
    own.context_.random = substream(seed, number);
    own.settings_.is_abandoned = [&] {
      return section.is_abandoned || (settings_.is_abandoned && settings_.is_abandoned());
    };
    if (number != 0)
      own.context_.output = [&](Channel channel, std::string_view text) { section.said.emplace_back(channel, text); };
    try {
      own.run(parsec.blocks[number]);
      section.variables = std::move(own.workspace_.variables);
    } catch (const Error&) {
      section.error = std::current_exception();
      for (std::size_t later = number + 1; later < sections.size(); ++later) sections[later].is_abandoned = true;
    }
  });

  for (std::size_t number = 0; number < sections.size(); ++number) {
    Section& section = sections[number];
    for (const auto& [channel, text] : section.said) context_.output(channel, text);
    if (section.error) std::rethrow_exception(section.error);
    for (const Slot slot : parsec.sections[number].results) {
      if (section.variables[slot].is_set()) workspace_[slot] = std::move(section.variables[slot]);
    }
  }
}

}  // namespace octad::script
