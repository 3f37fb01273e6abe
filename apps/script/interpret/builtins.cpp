#include "script/interpret/builtins.hpp"

#include <algorithm>

#include "script/interpret/operators.hpp"

namespace octad::script {
namespace {

void refuse_text(const Call& call) {
  if (std::ranges::any_of(call.arguments, &Matrix::is_text))
    refuse("`{}` takes no text; `double` gives its codes", call.name);
}

Matrix call_elementwise(const ScalarFunction& function, const Call& call) {
  if (call.name != "double") refuse_text(call);
  Matrix result = elementwise(function, call[0], call.arguments.back());
  if (call[0].is_diagonal() && (call.name == "abs" || call.name == "sqrt" || call.name == "double"))
    result.form = Form::diagonal;
  return result;
}

}  // namespace

Function::Function(std::string_view name) : scalar(find_scalar_function(name)) {
  for (const std::span<const Builtin> family : {shape_builtins(), reducing_builtins(), output_builtins()}) {
    if (const auto found = std::ranges::find(family, name, &Builtin::name); found != family.end()) builtin = &*found;
  }
}

Matrix Function::operator()(Call& call) const {
  if (is_elementwise(call.size())) return call_elementwise(*scalar, call);
  if (builtin == nullptr || call.size() < builtin->least_arguments || call.size() > builtin->most_arguments)
    refuse("`{}` with {} argument{} is outside the subset", call.name, call.size(), call.size() == 1 ? "" : "s");
  if (builtin->category == Builtin::Category::numeric) refuse_text(call);
  return builtin->body(call);
}

}  // namespace octad::script
