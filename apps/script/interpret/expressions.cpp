#include "script/interpret/evaluator.hpp"
#include "script/interpret/operators.hpp"

namespace octad::script {

Matrix Evaluator::evaluate(const Expression& expression) {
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
    case shortcut:
    case condition: return evaluate_shortcut(expression);
    case range: return Iterations(evaluate_range(expression)).whole();
    case row:
    case matrix: return evaluate_parts(expression);
    case colon: break;
  }
  throw Mistake(expression.line, "a lone `:` can only be a subscript of a variable");
}

bool Evaluator::is_function_call(const Expression& expression) const {
  return expression.has_name() && !workspace_[expression.slot].is_set();
}

Matrix Evaluator::evaluate_name(const Expression& expression) {
  if (is_function_call(expression)) return call_function(expression, 1).first;
  if (expression.type == Expression::Type::call) return read(expression, evaluate_subscripts(expression));
  if (watch_ != nullptr) {
    context_.line = expression.line;
    watch_->measure(expression.slot, Extent::both);
    watch_->read(expression.slot, {});
  }
  return workspace_[expression.slot];
}

Matrix Evaluator::read(const Expression& expression, const Selection& selection) {
  Matrix part = select(workspace_[expression.slot], selection, workspace_.names[expression.slot]);
  if (watch_ != nullptr) watch_->read(expression.slot, selection);
  return part;
}

Selection Evaluator::evaluate_subscripts(const Expression& expression) {
  if (expression.operands.empty() || expression.operands.size() > 2)
    throw Mistake(expression.line, "a matrix takes one subscript or two");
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

Matrix Evaluator::evaluate_end() {
  if (!end_ || !workspace_[end_->slot].is_set())
    refuse("`end` can only be in a subscript of a variable that has a value");
  const auto [slot, dimensions] = *end_;
  if (watch_ != nullptr) watch_->measure(slot, dimensions);
  const Shape shape = workspace_[slot].shape();
  if (dimensions == Extent::both) return Matrix(static_cast<double>(shape.size()));
  return Matrix(static_cast<double>(dimensions == Extent::height ? shape.rows : shape.columns));
}

std::pair<Matrix, Matrix> Evaluator::call_function(const Expression& expression, std::size_t wanted) {
  const Function& function = workspace_.functions[expression.slot];
  const std::string& name = workspace_.names[expression.slot];
  context_.line = expression.line;
  if (!function.exists()) refuse("unknown name `{}`: it has no value yet", name);
  std::vector<Matrix> arguments;
  arguments.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) {
    const bool is_measured = watch_ != nullptr && arguments.empty() && function.is(Builtin::Nature::measure) &&
                             operand.type == Expression::Type::name && !is_function_call(operand);
    context_.line = expression.line;
    if (is_measured) watch_->measure(operand.slot, Extent::both);
    arguments.push_back(is_measured ? workspace_[operand.slot] : evaluate(operand));
  }
  context_.line = expression.line;
  Call call{name, arguments, context_, wanted};
  Matrix result = function(call);
  return {std::move(result), std::move(call.second)};
}

Matrix Evaluator::evaluate_operation(const Expression& expression) {
  const Matrix left = evaluate(expression.operands.front());
  const Matrix right = expression.operands.size() == 2 ? evaluate(expression.operands.back()) : left;
  context_.line = expression.line;
  return operate(expression.op, left, right, context_);
}

Matrix Evaluator::evaluate_shortcut(const Expression& expression) {
  const Matrix left = evaluate(expression.operands.front());
  if (expression.type == Expression::Type::condition && !left.is_scalar()) {
    const Matrix right = evaluate(expression.operands.back());
    context_.line = expression.line;
    return operate(expression.op, left, right, context_);
  }
  context_.line = expression.line;
  const bool decisive = expression.op == Operator::either;
  return Matrix(truth(is_true(left) == decisive ? decisive : holds(expression.operands.back())), Kind::logical);
}

bool Evaluator::holds(const Expression& condition) {
  const Matrix value = evaluate(condition);
  context_.line = condition.line;
  return is_true(value);
}

Matrix Evaluator::evaluate_parts(const Expression& expression) {
  std::vector<Matrix> parts;
  parts.reserve(expression.operands.size());
  for (const Expression& operand : expression.operands) parts.push_back(evaluate(operand));
  context_.line = expression.line;
  return concatenate(parts, expression.type == Expression::Type::row ? Direction::across : Direction::down);
}

Range Evaluator::evaluate_range(const Expression& expression) {
  const auto part = [&](const Expression& operand) {
    const Matrix value = evaluate(operand);
    context_.line = expression.line;
    if (value.kind == Kind::logical) refuse("a range is made of numbers, not of logical values");
    return value.scalar("each part of a range");
  };
  return {part(expression.operands[0]), part(expression.operands[1]), part(expression.operands[2])};
}

}  // namespace octad::script
