#include "script/compile/loop_plan.hpp"

#include <algorithm>
#include <utility>

#include "script/compile/limits.hpp"
#include "script/interpret/operators.hpp"
#include "script/parse/analysis.hpp"

namespace octad::script {
namespace {

/// What is known of a scalar before the loop runs.
struct ScalarInfo {
  Kind kind = Kind::number;  ///< `Kind::none` if the kind can vary.
  Interval interval{};
  const Expression* table = nullptr;  ///< See `LoopSubscript::table`.
};

/// The dataflow facts that hold on every path to some point of an iteration.
struct Facts {
  std::map<Slot, ScalarInfo> values{};
  std::vector<const Access*> writes{};
};

bool is_same_element(const Access& first, const Access& second) {
  return first.array == second.array && std::ranges::equal(first.subscripts, second.subscripts,
                                                           [](const LoopSubscript& one, const LoopSubscript& other) {
                                                             return one.interval.form &&
                                                                    one.interval.form == other.interval.form;
                                                           });
}

bool has_write_like(const Facts& facts, const Access& access) {
  return std::ranges::any_of(facts.writes, [&](const Access* write) { return is_same_element(*write, access); });
}

/// Whether the function, on every back end, gives exactly the interpreter's result.
bool is_exact(const ScalarFunction& function) {
  constexpr std::array names{"abs", "ceil", "fix", "floor", "max", "min", "mod", "rem", "round", "sqrt"};
  return std::ranges::find(names, function.name) != names.end();
}

/// Interprets the body abstractly, with intervals for values, and repeats that until the variables' kinds settle.
class Planner {
 public:
  Planner(LoopPlan& plan, const Workspace& workspace, const Evaluate& evaluate)
      : plan_(plan),
        info_(plan.loop.info),
        workspace_(workspace),
        evaluate_(evaluate),
        counter_(plan.loop.targets.front().slot) {}

  void run() {
    do {
      kinds_changed_ = false;
      plan_.work = 0;
      is_unconditional_ = true;
      facts_ = {{{counter_, counter_value()}}};
      visit(plan_.loop.blocks.front());
    } while (kinds_changed_);
  }

 private:
  using Type = Expression::Type;

  ScalarInfo counter_value() {
    const Range& range = plan_.iterations.range();
    const Matrix& values = plan_.iterations.matrix();
    const Expression* const table = &plan_.loop.targets.front();
    if (!values.is_set()) {
      Interval interval = stepped(Interval::exactly(range.first), range.step, Interval::counter(0, range.count - 1));
      if (!interval.form) interval = {std::min(range.first, range.last), std::max(range.first, range.last)};
      return {Kind::number, interval, table};
    }
    if (values.rows() != 1 || values.kind != Kind::number) refuse("it runs over no row of numbers");
    if (plan_.arrays.empty()) plan_.arrays.push_back({counter_, values.kind, values.shape()});
    return {Kind::number, {}, table};
  }

  static Interval stepped(const Interval& first, double step, const Interval& counter) {
    return interval_of(Operator::add, first, interval_of(Operator::times, Interval::exactly(step), counter));
  }

  // Statements.

  void visit(const Block& block) {
    for (const Statement& statement : block) {
      using enum Statement::Type;
      if (statement.type == expression || statement.type == parsec || statement.targets.size() > 1 ||
          (statement.type == assignment && statement.shows))
        refuse("line {} is no silent assignment of one number", statement.line);
      if (statement.type == assignment) visit_assignment(statement);
      if (statement.type == branch) visit_branch(statement);
      if (statement.type == while_loop) visit_while(statement);
      if (statement.type == for_loop || statement.type == parfor) visit_for(statement);
      if (statement.type == continue_statement) is_unconditional_ = false;
    }
  }

  void visit_assignment(const Statement& statement) {
    const Expression& target = statement.targets.front();
    ScalarInfo value = visit(statement.values.front());
    if (target.type == Type::name) {
      if (value.kind == Kind::none) refuse("line {} assigns what may or may not be logical", statement.line);
      plan_.assigned_kinds[&statement] = value.kind;
      return set(target.slot, std::move(value));
    }
    if (statement.update) value.kind = Kind::number;
    LoopArray& array = plan_.arrays[visit_access(target, true, statement.update.has_value())];
    if (workspace_[target.slot].is_set()) return;
    if (value.kind == Kind::none || (array.kind != Kind::none && array.kind != value.kind))
      refuse("`{}` may or may not become logical", name(target.slot));
    array.kind = value.kind;
  }

  void set(Slot slot, ScalarInfo value) {
    const auto [place, is_new] = kinds_.emplace(slot, value.kind);
    if (is_new) plan_.scalars.push_back(slot);
    if (place->second != value.kind && place->second != Kind::none) place->second = Kind::none, kinds_changed_ = true;
    if (info_.privates.contains(slot)) facts_.values[slot] = std::move(value);
  }

  void forget_what_changes_in(const Block& block) {
    for (const Slot slot : assigned_in(block)) facts_.values.erase(slot);
  }

  /// Visits code that may not run in every iteration.
  void conditionally(const auto& visit_it) {
    const bool was_unconditional = std::exchange(is_unconditional_, false);
    visit_it();
    is_unconditional_ = was_unconditional;
  }

  void visit_branch(const Statement& statement) {
    const Facts before = facts_;
    std::vector<const Access*> common = before.writes;
    visit(statement.values.front());
    conditionally([&] {
      for (std::size_t i = 0; i < statement.blocks.size(); ++i) {
        if (i != 0 && i < statement.values.size()) visit(statement.values[i]);
        visit(statement.blocks[i]);
        if (i == 0 && statement.blocks.size() > statement.values.size()) common = facts_.writes;
        std::erase_if(common, [&](const Access* write) { return !has_write_like(facts_, *write); });
        facts_ = before;
      }
    });
    facts_.writes = common;
    for (const Block& block : statement.blocks) {
      forget_what_changes_in(block);
      walk(block,
           [&](const Statement& inner) { is_unconditional_ &= inner.type != Statement::Type::continue_statement; });
    }
  }

  void visit_inner_loop(const Block& body, double trip_count, const auto& begin_iteration) {
    forget_what_changes_in(body);
    const Facts before = facts_;
    const double outer_executions = std::exchange(executions_, executions_ * trip_count);
    conditionally([&] {
      begin_iteration();
      visit(body);
    });
    executions_ = outer_executions;
    facts_ = before;
  }

  void visit_while(const Statement& loop) {
    visit_inner_loop(loop.blocks.front(), unbounded, [&] { visit(loop.values.front()); });
  }

  void visit_for(const Statement& loop) {
    const Expression& range = loop.values.front();
    if (range.type != Type::range) refuse("the loop on line {} runs over no range", loop.line);
    const Interval first = visit_number(range.operands.at(0)).interval;
    const Interval step = visit_number(range.operands.at(1)).interval;
    const Interval limit = visit_number(range.operands.at(2)).interval;

    Interval variable;
    double most = unbounded;
    if (step.low == step.high && step.low != 0) {
      const Interval steps = interval_of(Operator::divide, interval_of(Operator::subtract, limit, first), step);
      most = std::max(first.form && limit.form && step.form ? floor(steps.high) : std::ceil(steps.high), 0.0);
      variable = stepped(first, step.low, Interval::counter(++inner_loops_, most));
      variable.low = std::max(variable.low, floor(std::min(first.low, limit.low)));
      variable.high = std::min(variable.high, std::ceil(std::max(first.high, limit.high)));
      if (!variable.form)
        variable = {floor(std::min(first.low, limit.low)), std::ceil(std::max(first.high, limit.high))};
    }
    facts_.values.erase(loop.targets.front().slot);
    visit_inner_loop(loop.blocks.front(), most + 1, [&] { set(loop.targets.front().slot, {Kind::number, variable}); });
  }

  // Expressions.

  ScalarInfo visit(const Expression& expression) {
    plan_.work += executions_;
    if (!varies(expression)) return invariant(expression);
    if (expression.type == Type::name && !info_.shared.contains(expression.slot)) return visit_name(expression);
    if (expression.type == Type::call && is_variable(expression.slot)) return visit_read(expression);
    if (expression.type == Type::call) return visit_call(expression);
    if (expression.type == Type::operation) return visit_operation(expression);
    if (expression.type != Type::short_circuit && expression.type != Type::condition) refuse_matrices(expression);
    visit(expression.operands.front());
    conditionally([&] { visit(expression.operands.back()); });
    return {Kind::logical, {0, 1}};
  }

  ScalarInfo visit_number(const Expression& expression) {
    ScalarInfo scalar = visit(expression);
    if (scalar.kind != Kind::number) refuse("line {} has a logical value where a number should be", expression.line);
    return scalar;
  }

  [[noreturn]] static void refuse_matrices(const Expression& expression) {
    refuse("line {} works on more than single numbers", expression.line);
  }

  [[nodiscard]] bool changes(Slot slot) const {
    return slot == counter_ || info_.privates.contains(slot) || info_.shared.contains(slot) ||
           info_.reductions.contains(slot);
  }
  [[nodiscard]] bool is_variable(Slot slot) const { return changes(slot) || workspace_[slot].is_set(); }

  bool varies(const Expression& expression) {
    std::span<const Expression> operands = expression.operands;
    if (expression.has_name() && changes(expression.slot)) return true;
    if (expression.has_name() && !is_variable(expression.slot)) {
      const Function& function = workspace_.functions[expression.slot];
      if (function.is(Builtin::Category::side_effect)) return true;
      if (function.is(Builtin::Category::shape_query) && !operands.empty() && operands[0].type == Type::name &&
          info_.shared.contains(operands[0].slot)) {
        plan_.arrays[array_of(operands[0].slot)].is_size_read = true;
        operands = operands.subspan(1);
      }
    }
    return expression.type == Type::colon ||
           std::ranges::any_of(operands, [&](const Expression& operand) { return varies(operand); });
  }

  ScalarInfo invariant(const Expression& expression) {
    const Matrix value = evaluate_(expression, end_);
    if (!value.is_scalar() || value.is_text()) refuse_matrices(expression);
    plan_.invariants[&expression] = value[0];
    return {value.kind, Interval::exactly(value[0]), &expression};
  }

  ScalarInfo visit_name(const Expression& expression) {
    const Slot slot = expression.slot;
    if (!changes(slot)) return visit_call(expression);
    if (info_.reductions.contains(slot)) {
      if (!workspace_[slot].is_scalar() || workspace_[slot].kind != Kind::number)
        refuse("`{}` is not one number", name(slot));
      return {};
    }
    if (const auto found = facts_.values.find(slot); found != facts_.values.end()) return found->second;
    return {kinds_.contains(slot) ? kinds_.at(slot) : Kind::none};
  }

  /// Finds the kind of the function's result, and whether the result can be tabulated.
  static ScalarInfo result_of(const Expression& expression, const ScalarFunction& function, const ScalarInfo& left,
                              const ScalarInfo& right) {
    if (function.result == ScalarFunction::Result::as_operands && (left.kind == Kind::none || right.kind == Kind::none))
      refuse("line {} uses what may or may not be logical", expression.line);
    // Tabulating walks the syntax tree, where a private variable has no value, so each operand must be its own table.
    const bool has_table = left.table == &expression.operands.front() && right.table == &expression.operands.back();
    return {kind_of_result(function, left.kind, right.kind), {}, has_table ? &expression : nullptr};
  }

  ScalarInfo visit_operand(const Expression& operand) {
    ScalarInfo scalar = visit(operand);
    if (operand.type == Type::name && operand.slot == counter_) scalar.table = &operand;
    return scalar;
  }

  std::pair<ScalarInfo, ScalarInfo> visit_operands(const Expression& expression) {
    const ScalarInfo left = visit_operand(expression.operands.front());
    return {left, expression.operands.size() == 2 ? visit_operand(expression.operands.back()) : left};
  }

  ScalarInfo visit_operation(const Expression& expression) {
    const ScalarFunction& function = *(plan_.functions[&expression] = &scalar_function(expression.op));
    const auto [left, right] = visit_operands(expression);
    ScalarInfo result = result_of(expression, function, left, right);
    result.interval = interval_of(expression.op, left.interval, right.interval);
    if (function.name == "^" && (right.interval.low != 2 || right.interval.high != 2)) result.table = nullptr;
    return result;
  }

  ScalarInfo visit_call(const Expression& call) {
    if (name(call.slot) == "rand" && call.operands.empty())
      return plan_.functions[&call] = nullptr, ScalarInfo{Kind::number, {0, 1}};
    const Function& function = workspace_.functions[call.slot];
    if (!function.is_elementwise(call.operands.size())) refuse("line {} calls `{}`", call.line, name(call.slot));
    plan_.functions[&call] = function.scalar;
    const auto [left, right] = visit_operands(call);
    ScalarInfo result = result_of(call, *function.scalar, left, right);
    if (!is_exact(*function.scalar)) result.table = nullptr;
    return result;
  }

  ScalarInfo visit_read(const Expression& call) {
    const Kind kind = plan_.arrays[visit_access(call, false, true)].kind;
    const bool has_table =
        !changes(call.slot) && plan_.accesses.at(&call).subscripts.back().table == call.operands.data();
    return {kind, {}, has_table ? &call : nullptr};
  }

  /// Adds the access to the plan, and returns the index of its array.
  std::size_t visit_access(const Expression& call, bool writes, bool reads) {
    if ((changes(call.slot) && !info_.shared.contains(call.slot)) || call.operands.empty() || call.operands.size() > 2)
      refuse_matrices(call);
    Access access{.array = array_of(call.slot),
                  .subscripts = {},
                  .reads = reads,
                  .writes = writes,
                  .is_unconditional = is_unconditional_};
    const auto outer_end = end_;
    for (const Expression& operand : call.operands) {
      end_.emplace(call, operand);
      if (has_own_end(operand)) plan_.arrays[access.array].is_size_read = true;
      const ScalarInfo scalar = visit_operand(operand);
      if (scalar.kind != Kind::number) refuse("line {} has a logical index", call.line);
      access.subscripts.push_back({scalar.interval, scalar.table});
    }
    end_ = outer_end;
    access.follows_write = has_write_like(facts_, access);
    const Access& added = plan_.accesses.insert_or_assign(&call, std::move(access)).first->second;
    if (writes) facts_.writes.push_back(&added);
    return added.array;
  }

  [[nodiscard]] bool has_own_end(const Expression& expression) const {
    if (expression.type == Type::call && is_variable(expression.slot)) return false;
    return expression.type == Type::end ||
           std::ranges::any_of(expression.operands, [&](const Expression& operand) { return has_own_end(operand); });
  }

  std::size_t array_of(Slot slot) {
    const auto number =
        static_cast<std::size_t>(std::ranges::find(plan_.arrays, slot, &LoopArray::slot) - plan_.arrays.begin());
    if (number < plan_.arrays.size()) return number;
    const Matrix& matrix = workspace_[slot];
    if (!info_.reductions.empty() && (name(slot) == "min" || name(slot) == "max"))
      refuse("`{}` is a variable", name(slot));
    if (matrix.is_text()) refuse("`{}` is text", name(slot));
    if (matrix.is_diagonal() && info_.shared.contains(slot)) refuse("`{}` is a diagonal matrix", name(slot));
    plan_.arrays.push_back(
        {.slot = slot, .kind = matrix.kind, .original = matrix.shape(), .is_written = info_.shared.contains(slot)});
    return number;
  }

  [[nodiscard]] const std::string& name(Slot slot) const { return workspace_.names[slot]; }

  LoopPlan& plan_;
  const ParforInfo& info_;
  const Workspace& workspace_;
  const Evaluate& evaluate_;
  Slot counter_;

  Facts facts_;
  std::map<Slot, Kind> kinds_;  // The kind of all that is assigned to each scalar; `Kind::none` if it varies.
  bool kinds_changed_ = false;
  bool is_unconditional_ = true;
  double executions_ = 1;  // How often one iteration may reach the current point.
  std::size_t inner_loops_ = 0;
  std::optional<Extent> end_;
};

}  // namespace

LoopPlan plan_loop(const Statement& loop, const Iterations& iterations, const Workspace& workspace,
                   const Evaluate& evaluate) {
  if (loop.info.nodes > limits::compiled_nodes) refuse("it is too long");
  LoopPlan plan{loop, iterations};
  Planner(plan, workspace, evaluate).run();
  lay_out(plan, workspace);
  return plan;
}

}  // namespace octad::script
