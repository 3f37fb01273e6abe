#include "script/interpret/interpreter.hpp"
#include "script/interpret/operators.hpp"

namespace octad::script {

Matrix Interpreter::evaluate(const Expression& expression) {
  using enum Expression::Type;
  switch (expression.type) {
    case number: return Matrix(expression.number);
    case single_quoted:
    case double_quoted: {
      Matrix text(expression.text, expression.type == single_quoted ? Kind::single_quoted : Kind::double_quoted);
      if (expression.text.empty()) text.reshape({});
      return text;
    }
    case name:
    case call: return evaluate_name(expression);
    case end: return evaluate_end();
    case operation: return evaluate_operation(expression);
    case short_circuit:
    case condition: return evaluate_short_circuit(expression);
    case range: return Iterations(evaluate_range(expression)).whole();
    case row:
    case matrix: return evaluate_concatenation(expression);
    case colon: break;
  }
  throw ScriptError(expression.line, "a lone `:` can only be a subscript of a variable");
}

bool Interpreter::is_function_call(const Expression& expression) const {
  return expression.has_name() && !workspace_[expression.slot].is_set();
}

Matrix Interpreter::evaluate_name(const Expression& expression) {
  if (is_function_call(expression)) return call_function(expression, 1).first;
  if (expression.type == Expression::Type::call) return read(expression, evaluate_subscripts(expression));
  if (checker_ != nullptr) {
    context_.line = expression.line;
    checker_->read_size(expression.slot, Extent::both);
    checker_->read(expression.slot, {});
  }
  return workspace_[expression.slot];
}

Matrix Interpreter::read(const Expression& expression, const Selection& selection) {
  Matrix part = select(workspace_[expression.slot], selection, workspace_.names[expression.slot]);
  if (checker_ != nullptr) checker_->read(expression.slot, selection);
  return part;
}

Selection Interpreter::evaluate_subscripts(const Expression& expression) {
  if (expression.operands.empty() || expression.operands.size() > 2)
    throw ScriptError(expression.line, "a matrix takes one subscript or two");
  const std::optional<Extent> outer = end_;
  const auto subscript = [&](const Expression& operand) {
    if (operand.type == Expression::Type::colon) return Subscript();
    end_.emplace(expression, operand);
    const Matrix value = evaluate(operand);
    context_.line = operand.line;
    return Subscript(value);
  };
  const bool is_linear = expression.operands.size() == 1;
  Selection selection{subscript(expression.operands[0]), is_linear ? Subscript() : subscript(expression.operands[1]),
                      is_linear};
  end_ = outer;
  context_.line = expression.line;
  return selection;
}

Matrix Interpreter::evaluate_end() {
  if (!end_ || !workspace_[end_->slot].is_set())
    refuse("`end` can only be in a subscript of a variable that has a value");
  const auto [slot, dimensions] = *end_;
  if (checker_ != nullptr) checker_->read_size(slot, dimensions);
  const Shape shape = workspace_[slot].shape();
  if (dimensions == Extent::both) return Matrix(static_cast<double>(shape.size()));
  return Matrix(static_cast<double>(dimensions == Extent::height ? shape.rows : shape.columns));
}

std::pair<Matrix, Matrix> Interpreter::call_function(const Expression& expression, std::size_t wanted) {
  const Function& function = workspace_.functions[expression.slot];
  const std::string& name = workspace_.names[expression.slot];
  context_.line = expression.line;
  if (!function.exists()) refuse("unknown name `{}`: it has no value yet", name);
  std::vector<Matrix> arguments;
  arguments.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) {
    const bool is_size_read = checker_ != nullptr && arguments.empty() && function.is(Builtin::Category::shape_query) &&
                              operand.type == Expression::Type::name && !is_function_call(operand);
    context_.line = expression.line;
    if (is_size_read) checker_->read_size(operand.slot, Extent::both);
    arguments.push_back(is_size_read ? workspace_[operand.slot] : evaluate(operand));
  }
  context_.line = expression.line;
  Call call{name, arguments, context_, wanted};
  Matrix result = function(call);
  return {std::move(result), std::move(call.second)};
}

Matrix Interpreter::evaluate_operation(const Expression& expression) {
  const Matrix left = evaluate(expression.operands.front());
  const Matrix right = expression.operands.size() == 2 ? evaluate(expression.operands.back()) : left;
  context_.line = expression.line;
  return operate(expression.op, left, right, context_);
}

Matrix Interpreter::evaluate_short_circuit(const Expression& expression) {
  const Matrix left = evaluate(expression.operands.front());
  if (expression.type == Expression::Type::condition && !left.is_scalar()) {
    const Matrix right = evaluate(expression.operands.back());
    context_.line = expression.line;
    return operate(expression.op, left, right, context_);
  }
  context_.line = expression.line;
  const bool decisive = expression.op == Operator::logical_or;
  return Matrix(truth(is_true(left) == decisive ? decisive : holds(expression.operands.back())), Kind::logical);
}

bool Interpreter::holds(const Expression& condition) {
  const Matrix value = evaluate(condition);
  context_.line = condition.line;
  return is_true(value);
}

Matrix Interpreter::evaluate_concatenation(const Expression& expression) {
  std::vector<Matrix> parts;
  parts.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) parts.push_back(evaluate(operand));
  context_.line = expression.line;
  return concatenate(parts, expression.type == Expression::Type::row ? Direction::across : Direction::down);
}

Range Interpreter::evaluate_range(const Expression& expression) {
  const auto part = [&](const Expression& operand) {
    const Matrix value = evaluate(operand);
    context_.line = expression.line;
    if (value.kind == Kind::logical) refuse("a range is made of numbers, not of logical values");
    return value.scalar("each part of a range");
  };
  return {part(expression.operands[0]), part(expression.operands[1]), part(expression.operands[2])};
}

}  // namespace octad::script
