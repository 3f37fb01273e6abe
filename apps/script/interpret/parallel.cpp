#include <atomic>
#include <exception>
#include <utility>

#include "script/interpret/interpreter.hpp"
#include "script/interpret/limits.hpp"

namespace octad::script {

// A parfor within another parfor runs as a plain loop.
void Interpreter::execute_parfor(const Statement& loop) {
  const Iterations iterations = iterations_of(loop);
  if (checker_ != nullptr || iterations.count() == 0) return execute_for(loop, iterations);
  if (iterations.count() > limits::iterations) refuse("a parfor of {:g} iterations is too long", iterations.count());
  const std::uint64_t seed = context_.next_seed();
  if (try_compiled(loop, iterations, seed)) return void(++counts_.compiled);

  ++counts_.interpreted;
  context_.line = loop.line;
  DependenceChecker checker(loop, iterations, workspace_);
  checker_ = &checker;
  const std::uint64_t random = context_.random;
  execute_for(loop, iterations, [&](double k) {
    checker.begin_iteration(k);
    context_.random = derived_state(seed, static_cast<std::uint64_t>(k));
  });
  context_.random = random;
  checker_ = nullptr;
}

bool Interpreter::try_compiled(const Statement& loop, const Iterations& iterations, std::uint64_t seed) {
  const Evaluate evaluate_invariant = [&](const Expression& expression, std::optional<Extent> end) {
    end_ = end;
    return evaluate(expression);
  };
  const bool has_run = compiler_->try_run({loop, iterations, seed, workspace_, context_, evaluate_invariant});
  end_.reset();
  return has_run;
}

// Each section has a workspace of its own. All but the first hold their output back, so that it comes in order.
void Interpreter::execute_sections(const Statement& parsec) {
  if (checker_ != nullptr) {
    for (const Block& section : parsec.blocks) execute(section);
    return;
  }
  struct Section {
    std::vector<Matrix> variables;
    std::vector<std::pair<Channel, std::string>> held_output;
    std::exception_ptr error;
    std::atomic<bool> is_abandoned = false;
  };
  std::vector<Section> sections(parsec.blocks.size());
  const std::uint64_t seed = context_.next_seed();

  context_.executor->side_by_side(sections.size(), [&](std::size_t number) {
    Section& section = sections[number];
    const auto is_abandoned = [&] { return section.is_abandoned || (is_abandoned_ && is_abandoned_()); };
    Interpreter own({workspace_.names, workspace_.functions}, context_, compiler_->for_section(), is_abandoned,
                    counts_);
    for (const Slot slot : parsec.sections[number].inputs) own.workspace_[slot] = workspace_[slot];
    own.context_.random = derived_state(seed, number);
    if (number != 0)
      own.context_.output = [&](Channel channel, std::string_view text) {
        section.held_output.emplace_back(channel, text);
      };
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
    for (const auto& [channel, text] : section.held_output) context_.output(channel, text);
    if (section.error) std::rethrow_exception(section.error);
    for (const Slot slot : parsec.sections[number].results) {
      if (section.variables[slot].is_set()) workspace_[slot] = std::move(section.variables[slot]);
    }
  }
}

}  // namespace octad::script
