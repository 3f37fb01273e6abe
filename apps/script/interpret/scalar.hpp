// The functions of scalars. Each is defined once, and serves the interpreter as a function and the code generator as
// text.
#pragma once

#include <cmath>
#include <cstddef>
#include <string_view>

#include "script/parse/syntax.hpp"

namespace octad::script {

using std::copysign, std::fabs, std::floor, std::pow, std::trunc;

#define FUNCTION inline
#include "script/interpret/arithmetic.h"
#undef FUNCTION

/// An operand of an elementwise loop. With a step of 0, one number serves every element.
struct Strided {
  const double* data;
  std::size_t step;
};

struct ScalarFunction {
  enum class Result {
    number,
    logical,
    as_operands,  ///< The result is logical if both operands are.
    of_numbers    ///< The result is a number, and logical operands are refused.
  };

  /// Throws if the function is not defined for these operands.
  [[nodiscard]] double operator()(double x, double y) const {
    double value = 0;
    if (!apply({&x, 0}, {&y, 0}, &value, 1)) refuse_operands();
    return value;
  }
  [[noreturn]] void refuse_operands() const;
  [[nodiscard]] std::string diagnostic() const;

  std::string_view name;
  std::size_t operands;
  Result result;
  /// Computes `count` values, and returns whether the function is defined for all their operands.
  bool (*apply)(Strided xs, Strided ys, double* values, std::size_t count);
  std::string_view value_code;  ///< A C expression for the result, in terms of `x` and `y`.
  /// A C expression that holds where the function is undefined; "false" if it is defined everywhere.
  std::string_view refusal_code;
};

/// Returns the function that the operator applies to scalars.
const ScalarFunction& scalar_function(Operator op);
/// Returns null if no scalar function has this name.
const ScalarFunction* find_scalar_function(std::string_view name);

/// The range `first:step:limit`, which may be endless.
struct Range {
  static constexpr std::string_view diagnostic = "a range needs a finite start and step, and a limit that is not NaN";

  Range(double from, double by, double limit);
  [[nodiscard]] double at(double k) const { return range_element(first, step, last, count, k); }

  double first;
  double step;
  double count;
  double last;
};

}  // namespace octad::script
