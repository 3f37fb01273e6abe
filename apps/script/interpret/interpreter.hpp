#pragma once

#include <functional>
#include <memory>

#include "script/interpret/dependence_checker.hpp"
#include "script/interpret/loop_compiler.hpp"

namespace octad::script {

/// Runs a syntax tree on one thread. Its functions are in expressions.cpp, statements.cpp and parallel.cpp.
class Interpreter {
 public:
  /// Each iteration of an interpreted loop calls `is_abandoned`, unless that is empty, and fails if it returns true.
  Interpreter(Workspace workspace, Context context, std::unique_ptr<LoopCompiler> compiler,
              std::function<bool()> is_abandoned, LoopCounts& counts)
      : workspace_(std::move(workspace)),
        context_(std::move(context)),
        compiler_(std::move(compiler)),
        is_abandoned_(std::move(is_abandoned)),
        counts_(counts) {}

  /// Any error leaves as a `ScriptError`, with the line on which it happened.
  void run(const Block& block);

 private:
  enum class Flow { normal, break_loop, continue_loop };

  /// Evaluates an expression that must have a value.
  Matrix evaluate(const Expression& expression);
  Matrix evaluate_name(const Expression& expression);
  Matrix evaluate_end();
  Matrix evaluate_operation(const Expression& expression);
  Matrix evaluate_short_circuit(const Expression& expression);
  Matrix evaluate_concatenation(const Expression& expression);
  Range evaluate_range(const Expression& expression);
  Selection evaluate_subscripts(const Expression& expression);
  Matrix read(const Expression& expression, const Selection& selection);
  /// Returns the function's first two results, either of which may be unset.
  std::pair<Matrix, Matrix> call_function(const Expression& expression, std::size_t wanted);
  bool holds(const Expression& condition);
  [[nodiscard]] bool is_function_call(const Expression& expression) const;

  Flow execute(const Block& block);
  Flow execute(const Statement& statement);
  void execute_expression(const Statement& statement);
  void execute_assignment(const Statement& statement);
  Flow execute_branch(const Statement& statement);
  void execute_while(const Statement& loop);
  void execute_for(const Statement& loop, const Iterations& iterations, const std::function<void(double)>& begin = {});
  Iterations iterations_of(const Statement& loop);
  /// Returns whether the loop goes on.
  bool execute_iteration(const Statement& loop);
  void store(const Statement& statement, const Expression& target, Matrix value);
  void replace(Slot slot, Matrix value);
  void show(Slot slot);

  void execute_parfor(const Statement& loop);
  /// Offers the loop to the compiler, and returns false if it must be interpreted.
  bool try_compiled(const Statement& loop, const Iterations& iterations, std::uint64_t seed);
  void execute_sections(const Statement& parsec);

  Workspace workspace_;
  Context context_;
  std::unique_ptr<LoopCompiler> compiler_;
  std::function<bool()> is_abandoned_;
  LoopCounts& counts_;
  std::optional<Extent> end_;
  DependenceChecker* checker_ = nullptr;  // This is set only within an interpreted parfor.
};

}  // namespace octad::script
