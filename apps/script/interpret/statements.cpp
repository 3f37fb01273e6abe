#include <new>

#include "script/interpret/display.hpp"
#include "script/interpret/interpreter.hpp"
#include "script/interpret/operators.hpp"

namespace octad::script {

void Interpreter::run(const Block& block) {
  try {
    execute(block);
  } catch (const ScriptError&) {
    throw;
  } catch (const Error& error) {
    throw ScriptError(context_.line, error.what());
  } catch (const std::bad_alloc&) {
    throw ScriptError(context_.line, "out of memory");
  }
}

Interpreter::Flow Interpreter::execute(const Block& block) {
  for (const Statement& statement : block) {
    if (const Flow flow = execute(statement); flow != Flow::normal) return flow;
  }
  return Flow::normal;
}

Interpreter::Flow Interpreter::execute(const Statement& statement) {
  using enum Statement::Type;
  context_.line = statement.line;
  switch (statement.type) {
    case expression: execute_expression(statement); break;
    case assignment: execute_assignment(statement); break;
    case branch: return execute_branch(statement);
    case while_loop: execute_while(statement); break;
    case for_loop: execute_for(statement, iterations_of(statement)); break;
    case parfor: execute_parfor(statement); break;
    case parsec: execute_sections(statement); break;
    case break_statement: return Flow::break_loop;
    case continue_statement: return Flow::continue_loop;
  }
  return Flow::normal;
}

void Interpreter::execute_expression(const Statement& statement) {
  const Expression& expression = statement.values.front();
  const bool is_call = is_function_call(expression);
  Matrix value = is_call ? call_function(expression, 0).first : evaluate(expression);
  if (!value.is_set()) return;
  const Slot slot = !is_call && expression.type == Expression::Type::name ? expression.slot : Program::answer;
  replace(slot, std::move(value));
  if (statement.shows) show(slot);
}

void Interpreter::execute_assignment(const Statement& statement) {
  const Expression& value = statement.values.front();
  if (statement.update && is_function_call(statement.targets.front()))
    refuse("unknown name `{}`: it has no value yet", workspace_.names[statement.targets.front().slot]);
  if (statement.targets.size() == 1) return store(statement, statement.targets.front(), evaluate(value));
  auto [first, second] = is_function_call(value) ? call_function(value, 2) : std::pair<Matrix, Matrix>();
  if (!second.is_set()) refuse("only `size`, `min` and `max` of one matrix give two results");
  store(statement, statement.targets.front(), std::move(first));
  store(statement, statement.targets.back(), std::move(second));
}

void Interpreter::store(const Statement& statement, const Expression& target, Matrix value) {
  if (!target.has_name()) return;
  if (target.type == Expression::Type::name) {
    replace(target.slot, std::move(value));
  } else {
    const Selection selection = evaluate_subscripts(target);
    if (statement.update) value = operate(*statement.update, read(target, selection), value, context_);
    if (value.shape() == Shape{} && statement.values.front().operands.empty() && !statement.values.front().has_name())
      refuse("deleting elements is outside the subset");
    assign(workspace_[target.slot], selection, value, workspace_.names[target.slot]);
    if (checker_ != nullptr) checker_->write(target.slot, selection);
  }
  if (statement.shows) show(target.slot);
}

void Interpreter::replace(Slot slot, Matrix value) {
  workspace_[slot] = std::move(value);
  if (checker_ != nullptr) checker_->replace(slot);
}

void Interpreter::show(Slot slot) {
  if (checker_ != nullptr) checker_->read(slot, {});
  context_.output(Channel::text, displayed(workspace_.names[slot], workspace_[slot]));
}

Interpreter::Flow Interpreter::execute_branch(const Statement& statement) {
  for (std::size_t i = 0; i < statement.blocks.size(); ++i) {
    if (i == statement.values.size() || holds(statement.values[i])) return execute(statement.blocks[i]);
  }
  return Flow::normal;
}

bool Interpreter::execute_iteration(const Statement& loop) {
  if (is_abandoned_ && is_abandoned_()) throw Cancelled();
  return execute(loop.blocks.front()) != Flow::break_loop;
}

void Interpreter::execute_while(const Statement& loop) {
  while (holds(loop.values.front()) && execute_iteration(loop)) continue;
}

Iterations Interpreter::iterations_of(const Statement& loop) {
  const Expression& values = loop.values.front();
  return values.type == Expression::Type::range ? Iterations(evaluate_range(values)) : Iterations(evaluate(values));
}

void Interpreter::execute_for(const Statement& loop, const Iterations& iterations,
                              const std::function<void(double)>& begin) {
  const Slot variable = loop.targets.front().slot;
  if (iterations.count() == 0) replace(variable, iterations.whole());
  for (std::uint64_t pass = 0; static_cast<double>(pass) < iterations.count(); ++pass) {
    replace(variable, iterations.at(static_cast<double>(pass)));
    if (begin) begin(static_cast<double>(pass));
    if (!execute_iteration(loop)) break;
  }
}

}  // namespace octad::script
