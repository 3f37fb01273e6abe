#include "script/parse/analysis.hpp"

#include <algorithm>

#include "script/parse/error.hpp"

namespace octad::script {
namespace {

bool is_loop(const Statement& statement) {
  using enum Statement::Type;
  return statement.type == while_loop || statement.type == for_loop || statement.type == parfor;
}

/// Maps each variable to the first line that uses it in a certain way.
using Lines = std::map<Slot, int>;

/// How a block uses its variables.
class Usage {
 public:
  explicit Usage(const Block& block) { add(block); }

  Lines inputs;    ///< The variables that the block may read before it has set them.
  Lines replaced;  ///< The variables that an assignment replaces whole.
  Lines counters;  ///< The variables of the block's loops.
  Lines changed;   ///< The variables whose elements are assigned to.
  Lines answers;   ///< This holds `ans`, if an expression statement may set it.

 private:
  void add(const Block& block) {
    for (const Statement& statement : block) add(statement);
  }

  void add(const Statement& statement) {
    for (const Expression& value : statement.values) read(value);
    for (const Expression& target : statement.targets) write(target, is_loop(statement) ? counters : replaced);
    if (statement.type == Statement::Type::expression) answers.emplace(Program::answer, statement.line);
    if (statement.type == Statement::Type::break_statement || statement.type == Statement::Type::continue_statement)
      reachable_ = false;
    if (statement.type == Statement::Type::parsec) {
      for (const Block& section : statement.blocks) add(section);
    } else if (!statement.blocks.empty()) {
      add_alternatives(statement.blocks, statement.blocks.size() > statement.values.size());
    }
  }

  /// Adds blocks of which at most one runs. If one must run, a variable that all of them set is set afterwards.
  void add_alternatives(const std::vector<Block>& blocks, bool one_must_run) {
    const std::size_t before = order_.size();
    const bool was_reachable = reachable_;
    std::map<Slot, std::size_t> times_set;
    std::size_t ends = 0;
    for (const Block& block : blocks) {
      reachable_ = true;
      add(block);
      ends += reachable_ ? 1 : 0;
      for (; order_.size() > before; order_.pop_back()) {
        times_set[order_.back()] += reachable_ ? 1 : 0;
        set_.erase(order_.back());
      }
    }
    reachable_ = was_reachable;
    for (const auto& [slot, times] : times_set) {
      if (one_must_run && times == ends) set(slot);
    }
  }

  void read(const Expression& expression) {
    walk(expression, [&](const Expression& part) {
      if (part.has_name() && !set_.contains(part.slot)) inputs.emplace(part.slot, part.line);
    });
  }

  void write(const Expression& target, Lines& wholes) {
    if (target.type == Expression::Type::call) {
      read(target);  // The other elements keep their values, which counts as a read.
      changed.emplace(target.slot, target.line);
    } else if (target.has_name()) {
      wholes.emplace(target.slot, target.line);
      set(target.slot);
    }
  }

  void set(Slot slot) {
    if (set_.insert(slot).second) order_.push_back(slot);
  }

  Slots set_;  // The variables that are set on every path to the current statement.
  std::vector<Slot> order_;
  bool reachable_ = true;
};

class Analysis {
 public:
  Analysis(Program& program, const std::function<bool(std::string_view)>& is_function)
      : program_(program), is_function_(is_function), variables_(assigned_in(program.statements)) {}

  void run() { check(program_.statements, nullptr); }

 private:
  /// `around` is the nearest enclosing loop or parsec, or null.
  void check(Block& block, const Statement* around) {
    for (Statement& statement : block) {
      for (const Expression& target : statement.targets) check_names(target);
      for (const Expression& value : statement.values) check_names(value);
      check_jump(statement, around);
      for (Block& inner : statement.blocks)
        check(inner, statement.type == Statement::Type::branch ? around : &statement);
      if (statement.type == Statement::Type::parfor) classify_variables(statement);
      if (statement.type == Statement::Type::parsec) check_sections(statement);
    }
  }

  void check_names(const Expression& expression) const {
    walk(expression, [&](const Expression& part) {
      if (!part.has_name() || part.slot == Program::answer || variables_.contains(part.slot)) return;
      if (!is_function_(name(part.slot)))
        throw ScriptError(part.line,
                          fmt::format("unknown name `{}`: no variable, nor a function of the subset", name(part.slot)));
    });
  }

  static void check_jump(const Statement& statement, const Statement* around) {
    const bool leaves = statement.type == Statement::Type::break_statement;
    if (!leaves && statement.type != Statement::Type::continue_statement) return;
    if (around == nullptr || around->type == Statement::Type::parsec) {
      throw ScriptError(statement.line, fmt::format("`{}` needs a loop around it{}", leaves ? "break" : "continue",
                                                    around == nullptr ? "" : ", within its section"));
    }
    if (leaves && around->type == Statement::Type::parfor)
      throw ScriptError(statement.line, "dependence between iterations: `break` would stop the later ones");
  }

  void classify_variables(Statement& loop) const {
    const Block& body = loop.blocks.front();
    const Slot counter = loop.targets.front().slot;
    Usage usage(body);
    usage.replaced.merge(usage.counters);
    usage.replaced.merge(usage.answers);
    for (const Lines* const writes : {&usage.replaced, &usage.changed}) {
      if (writes->contains(counter))
        throw ScriptError(writes->at(counter),
                          fmt::format("a parfor may not assign to its variable `{}`", name(counter)));
    }
    for (const auto& [slot, line] : usage.replaced) {
      const bool is_input = usage.inputs.contains(slot);
      if (const std::optional<Reduction> reduction = is_input ? reduction_of(slot, body) : std::nullopt) {
        loop.info.reductions.emplace(slot, *reduction);
      } else {
        loop.info.privates.insert(slot);
        if (is_input) loop.info.upward_exposed.insert(slot);
      }
    }
    for (const auto& [slot, line] : usage.changed) {
      if (!usage.replaced.contains(slot)) loop.info.shared.insert(slot);
    }
    walk(body, [&](const Statement& statement) {
      loop.info.has_loops |= is_loop(statement);
      loop.info.nodes += count_parts(statement, [](const Expression&) { return true; });
    });
  }

  static std::size_t count_parts(const Statement& statement, const auto& counts) {
    std::size_t count = 0;
    for (const auto* const expressions : {&statement.targets, &statement.values}) {
      for (const Expression& expression : *expressions)
        walk(expression, [&](const Expression& part) { count += counts(part) ? 1U : 0U; });
    }
    return count;
  }

  /// A variable is a reduction if it appears only in statements such as `x = x + ...`, all of one kind.
  [[nodiscard]] std::optional<Reduction> reduction_of(Slot slot, const Block& body) const {
    std::set<std::optional<Reduction>> kinds;
    walk(body, [&](const Statement& statement) {
      const auto is_mention = [&](const Expression& part) { return part.has_name() && part.slot == slot; };
      const std::size_t mentions = count_parts(statement, is_mention);
      if (mentions == 0) return;
      const bool may_reduce = mentions == 2 && statement.type == Statement::Type::assignment &&
                              statement.targets.size() == 1 && is_variable(statement.targets.front(), slot);
      kinds.insert(may_reduce ? folding_of(statement.values.front(), slot) : std::nullopt);
    });
    return kinds.size() == 1 ? *kinds.begin() : std::nullopt;
  }

  static bool is_variable(const Expression& expression, Slot slot) {
    return expression.type == Expression::Type::name && expression.slot == slot;
  }

  /// Returns the reduction that every operation on the path from the expression down to the variable belongs to, if
  /// there is one.
  [[nodiscard]] std::optional<Reduction> folding_of(const Expression& expression, Slot slot) const {
    if (expression.operands.size() != 2) return {};
    for (const bool is_left : {true, false}) {
      const std::optional<Reduction> kind = step_of(expression, is_left);
      const Expression& operand = expression.operands[is_left ? 0 : 1];
      if (kind && (is_variable(operand, slot) || folding_of(operand, slot) == kind)) return kind;
    }
    return {};
  }

  [[nodiscard]] std::optional<Reduction> step_of(const Expression& expression, bool from_left) const {
    using enum Operator;
    if (expression.type == Expression::Type::call && name(expression.slot) == "min") return Reduction::min;
    if (expression.type == Expression::Type::call && name(expression.slot) == "max") return Reduction::max;
    if (expression.type != Expression::Type::operation) return {};
    if (expression.op == add || (from_left && expression.op == subtract)) return Reduction::sum;
    if (expression.op == times || expression.op == matrix_times) return Reduction::product;
    if (from_left && (expression.op == divide || expression.op == matrix_divide)) return Reduction::product;
    return {};
  }

  /// Several sections may set the same loop variable, or `ans`, as long as none reads what another has set.
  void check_sections(Statement& parsec) const {
    Lines read;
    Lines written;
    Lines assigned;
    for (const Block& section : parsec.blocks) {
      Usage usage(section);
      usage.replaced.merge(usage.changed);
      refuse_overlap(usage.replaced, "assigned to", assigned, "assigns to");
      assigned.insert(usage.replaced.begin(), usage.replaced.end());
      usage.replaced.merge(usage.counters);
      usage.replaced.merge(usage.answers);
      refuse_overlap(usage.inputs, "read", written, "assigns to");
      refuse_overlap(usage.replaced, "assigned to", read, "reads");
      SectionInfo& info = parsec.sections.emplace_back();
      for (const auto& [slot, line] : usage.inputs) info.inputs.insert(slot);
      for (const auto& [slot, line] : usage.replaced) info.results.insert(slot);
      written.merge(usage.replaced);
      read.merge(usage.inputs);
    }
  }

  void refuse_overlap(const Lines& own, std::string_view own_use, const Lines& others, std::string_view use) const {
    for (const auto& [slot, line] : own) {
      if (!others.contains(slot)) continue;
      throw ScriptError(line,
                        fmt::format("dependence between sections: `{}` is {} here, and the section on line {} {} it",
                                    name(slot), own_use, others.at(slot), use));
    }
  }

  [[nodiscard]] const std::string& name(Slot slot) const { return program_.names[slot]; }

  Program& program_;
  const std::function<bool(std::string_view)>& is_function_;
  Slots variables_;
};

}  // namespace

void analyse(Program& program, const std::function<bool(std::string_view)>& is_function) {
  Analysis(program, is_function).run();
}

Slots assigned_in(const Block& block) {
  Slots slots;
  walk(block, [&](const Statement& statement) {
    for (const Expression& target : statement.targets) {
      if (target.has_name()) slots.insert(target.slot);
    }
  });
  return slots;
}

}  // namespace octad::script
