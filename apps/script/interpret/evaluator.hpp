#pragma once

#include <functional>
#include <map>

#include "script/interpret/watch.hpp"
#include "script/script.hpp"

namespace octad::script {

/// Runs the syntax tree on one thread. Its parts are in expressions.cpp, statements.cpp and parallel.cpp.
class Evaluator {
 public:
  Evaluator(Workspace workspace, Context context, Settings settings, LoopCounts& counts)
      : workspace_(std::move(workspace)),
        context_(std::move(context)),
        settings_(std::move(settings)),
        counts_(counts) {}

  /// Every error becomes a `Mistake`.
  void run(const Block& block);

 private:
  enum class Flow { onward, leave, next };

  /// The value of an expression that must have one.
  Matrix evaluate(const Expression& expression);
  Matrix evaluate_name(const Expression& expression);
  Matrix evaluate_end();
  Matrix evaluate_operation(const Expression& expression);
  Matrix evaluate_shortcut(const Expression& expression);
  Matrix evaluate_parts(const Expression& expression);
  Range evaluate_range(const Expression& expression);
  Selection evaluate_subscripts(const Expression& expression);
  Matrix read(const Expression& expression, const Selection& selection);
  /// Either result may be unset.
  std::pair<Matrix, Matrix> call_function(const Expression& expression, std::size_t wanted);
  bool holds(const Expression& condition);
  [[nodiscard]] bool is_function_call(const Expression& expression) const;

  Flow execute(const Block& block);
  Flow execute(const Statement& statement);
  void execute_bare(const Statement& statement);
  void execute_assignment(const Statement& statement);
  Flow execute_branch(const Statement& statement);
  void execute_while(const Statement& loop);
  void execute_for(const Statement& loop, const Iterations& iterations, const std::function<void(double)>& begin = {});
  Iterations iterations_of(const Statement& loop);
  /// Returns whether the loop goes on.
  bool execute_pass(const Statement& loop);
  void store(const Statement& statement, const Expression& target, Matrix value);
  void replace(Slot slot, Matrix value);
  void show(Slot slot);

  void execute_parfor(const Statement& loop);
  /// Returns false if the loop is still to be run.
  bool try_compiled(const Statement& loop, const Iterations& iterations, std::uint64_t seed);
  [[nodiscard]] CompiledKernel compile(const Kernel& kernel) const;
  bool repays_compiling(const Statement& loop, double work);
  void explain_interpreting(const Statement& loop, std::string_view why);
  void execute_sections(const Statement& parsec);

  /// Of a parfor that may run many times.
  struct History {
    double work = 0;
    bool is_explained = false;
  };

  Workspace workspace_;
  Context context_;
  Settings settings_;
  LoopCounts& counts_;
  std::optional<Extent> end_;
  Watch* watch_ = nullptr;  // Within a parfor.
  std::map<const Statement*, History> histories_;
};

}  // namespace octad::script
