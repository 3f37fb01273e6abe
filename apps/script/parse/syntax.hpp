// The syntax tree.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace octad::script {

/// The number of a name in its program.
using Slot = std::size_t;
using Slots = std::set<Slot>;

enum class Operator {
  add,
  subtract,
  times,
  divide,
  left_divide,
  power,
  matrix_times,
  matrix_divide,
  matrix_left_divide,
  matrix_power,
  less,
  less_or_equal,
  greater,
  greater_or_equal,
  equal,
  unequal,
  logical_and,
  logical_or,
  negate,
  unary_plus,
  logical_not,
  transpose
};

struct Expression {
  enum class Type {
    number,
    single_quoted,
    double_quoted,
    name,
    call,           ///< A name with brackets: an index if it is a variable by then.
    colon,          ///< As a whole subscript.
    end,            ///< Within a subscript.
    operation,      ///< Of one or two operands.
    short_circuit,  ///< `&&` or `||`.
    condition,      ///< `&` or `|` atop a condition, where it is a shortcut if its left side is a scalar.
    range,          ///< First, step and limit.
    row,            ///< Side by side.
    matrix          ///< Of rows.
  };

  [[nodiscard]] bool has_name() const { return type == Type::name || type == Type::call; }

  Type type = Type::number;
  int line = 0;
  std::vector<Expression> operands{};
  Operator op = Operator::add;
  Slot slot = 0;
  double number = 0;
  std::string text{};
  int height = 1;
};

enum class Reduction { sum, product, min, max };

/// What the analysis finds the variables of a parfor to be. Any other is only read.
struct ParforInfo {
  Slots privates{};        ///< Each iteration must set them before it reads them.
  Slots upward_exposed{};  ///< Those of them for which only running the loop can show that.
  Slots shared{};          ///< Iterations assign to their elements.
  std::map<Slot, Reduction> reductions{};
  std::size_t nodes = 0;
  bool has_loops = false;
};

/// The variables that a section may read before it sets them, and those that it may assign to.
struct SectionInfo {
  Slots inputs{};
  Slots results{};
};

struct Statement;
using Block = std::vector<Statement>;

struct Statement {
  enum class Type {
    expression,
    assignment,
    branch,
    while_loop,
    for_loop,
    parfor,
    parsec,
    break_statement,
    continue_statement
  };

  Type type = Type::expression;
  int line = 0;
  std::vector<Expression> targets{};  ///< What it assigns to, or its loop's variable.
  std::vector<Expression> values{};   ///< Its value, its loop's range or its conditions.
  std::vector<Block> blocks{};  ///< With an `else`, there is one more than conditions. A parsec's are its sections.
  std::optional<Operator> update{};  ///< Of `+=` and the like. For a whole variable, the value spells it out.
  bool shows = false;                ///< It has no semicolon.

  // From the analysis.
  ParforInfo info{};
  std::vector<SectionInfo> sections{};
};

struct Program {
  static constexpr Slot answer = 0;  ///< `ans`.

  Block statements{};
  std::vector<std::string> names{};
};

/// Calls `visit` for it and for every expression within it.
void walk(const Expression& expression, const auto& visit) {
  visit(expression);
  for (const Expression& operand : expression.operands) walk(operand, visit);
}

/// Calls `visit` for every statement, at any depth.
void walk(const Block& block, const auto& visit) {
  for (const Statement& statement : block) {
    visit(statement);
    for (const Block& inner : statement.blocks) walk(inner, visit);
  }
}

}  // namespace octad::script
