#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "script/interpret/context.hpp"
#include "script/interpret/matrix.hpp"

namespace octad::script {

struct Call {
  const Matrix& operator[](std::size_t i) const { return arguments[i]; }
  [[nodiscard]] std::size_t size() const { return arguments.size(); }

  std::string_view name;
  std::span<const Matrix> arguments;
  Context& context;
  std::size_t wanted;  ///< Results: 0 in a bare statement, and up to 2.
  Matrix second{};     ///< The second result.
};

struct Builtin {
  enum class Category {
    numeric,  ///< It takes no text.
    general,
    shape_query,  ///< It looks only at its first argument's shape.
    side_effect   ///< It does more than compute a result from its arguments.
  };

  std::string_view name;
  std::size_t least_arguments;
  std::size_t most_arguments;
  Category category;
  Matrix (*body)(Call&);
};

/// What a name means where it is no variable. `min` and `max` are of both kinds.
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
