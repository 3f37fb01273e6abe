// What is done to each element. One definition serves the evaluator as a function, and the code generator as text.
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

/// An operand of a loop. With a step of 0, it is one number for all.
struct Strided {
  const double* data;
  std::size_t step;
};

struct ScalarFunction {
  enum class Result {
    number,
    logical,
    as_operands,  ///< Logical if both are.
    of_numbers    ///< A number; and it takes no logical operand.
  };

  /// Throws if it is not defined for them.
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
  /// Returns whether it is defined for all.
  bool (*apply)(Strided xs, Strided ys, double* values, std::size_t count);
  std::string_view value_code;    ///< In terms of `x` and `y`.
  std::string_view refusal_code;  ///< Likewise; "false" if it is defined everywhere.
};

/// What the operator does to scalars.
const ScalarFunction& scalar_function(Operator op);
/// Null if there is none.
const ScalarFunction* find_scalar_function(std::string_view name);

/// `first:step:limit`, which may be endless.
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
