#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "script/interpret/context.hpp"
#include "script/interpret/matrix.hpp"

namespace octad::script {

/// The arguments and the context of a call to a built-in function.
struct Call {
  const Matrix& operator[](std::size_t i) const { return arguments[i]; }
  [[nodiscard]] std::size_t size() const { return arguments.size(); }

  std::string_view name;
  std::span<const Matrix> arguments;
  Context& context;
  std::size_t wanted;  ///< How many results the caller takes: 0 in an expression statement, and at most 2.
  Matrix second{};     ///< A function with two results leaves its second here.
};

struct Builtin {
  enum class Category {
    numeric,  ///< The function takes no text.
    general,
    shape_query,  ///< The function looks only at its first argument's shape.
    side_effect   ///< The function does more than compute a result from its arguments.
  };

  std::string_view name;
  std::size_t least_arguments;
  std::size_t most_arguments;
  Category category;
  Matrix (*body)(Call&);
};

/// The function that a name calls when it is not a variable. `min` and `max` are both builtins and scalar functions.
struct Function {
  explicit Function(std::string_view name);

  [[nodiscard]] bool exists() const { return builtin != nullptr || scalar != nullptr; }
  [[nodiscard]] bool is(Builtin::Category category) const {
    return builtin != nullptr && builtin->category == category;
  }
  [[nodiscard]] bool is_elementwise(std::size_t arguments) const {
    return scalar != nullptr && scalar->operands == arguments;
  }
  Matrix operator()(Call& call) const;

  const Builtin* builtin = nullptr;
  const ScalarFunction* scalar;
};

std::span<const Builtin> shape_builtins();
std::span<const Builtin> reducing_builtins();
std::span<const Builtin> output_builtins();

}  // namespace octad::script
