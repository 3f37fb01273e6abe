// The syntax tree.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

namespace octad::script {

/// A name's index in `Program::names`, and so in the workspace.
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
    call,           ///< A name with brackets. It indexes if the name is a variable when it runs, and calls otherwise.
    colon,          ///< A `:` that is a whole subscript.
    end,            ///< An `end` within a subscript.
    operation,      ///< A unary or binary operator.
    short_circuit,  ///< `&&` or `||`.
    condition,      ///< A `&` or `|` at the top of a condition. It short-circuits if its left side is a scalar.
    range,          ///< Its operands are the first value, the step and the limit.
    row,            ///< Its operands are joined horizontally.
    matrix          ///< Its operands are rows, which are joined vertically.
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

/// What the analysis finds out about a parfor's body. A variable that is in none of these sets is only read.
struct ParforInfo {
  Slots privates{};  ///< Each iteration must set these variables before it reads them.
  /// The privates that some path reads before it sets them. Such reads are checked as the loop runs.
  Slots upward_exposed{};
  Slots shared{};  ///< The iterations assign to elements of these variables.
  std::map<Slot, Reduction> reductions{};
  std::size_t nodes = 0;  ///< The number of expression nodes in the body.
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
  std::vector<Expression> targets{};  ///< What the statement assigns to, or the variable of a loop.
  /// The statement's value, the range of a loop, or the conditions of an `if` or `while`.
  std::vector<Expression> values{};
  /// The bodies. An `if` has one for each condition, and one more for an `else`. A parsec has one for each section.
  std::vector<Block> blocks{};
  /// The operator of an update such as `+=`. If the target is a whole variable, the value already includes it.
  std::optional<Operator> update{};
  bool shows = false;  ///< Whether the statement has no semicolon, and so prints its value.

  // The analysis fills these in, for a parfor and a parsec.
  ParforInfo info{};
  std::vector<SectionInfo> sections{};
};

struct Program {
  static constexpr Slot answer = 0;  ///< The slot of `ans`.

  Block statements{};
  std::vector<std::string> names{};
};

/// Calls `visit` for the expression, and for every expression within it.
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
