#include "script/interpret/scalar.hpp"

#include <algorithm>
#include <array>

#include "script/parse/error.hpp"

namespace octad::script {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses)
#define SCALAR(name, operands, result, value, refusal)                  \
  ScalarFunction {                                                      \
    name, operands, ScalarFunction::Result::result,                     \
        [](Strided xs, Strided ys, double* values, std::size_t count) { \
          bool is_defined = true;                                       \
          for (std::size_t i = 0; i < count; ++i) {                     \
            [[maybe_unused]] const double x = xs.data[i * xs.step];     \
            [[maybe_unused]] const double y = ys.data[i * ys.step];     \
            is_defined &= !(refusal);                                   \
            values[i] = value;                                          \
          }                                                             \
          return is_defined;                                            \
        },                                                              \
        #value, #refusal                                                \
  }
// NOLINTEND(bugprone-macro-parentheses)

constexpr ScalarFunction times_function = SCALAR(".*", 2, number, (x * y), false);
constexpr ScalarFunction divide_function = SCALAR("./", 2, number, x / y, false);
constexpr ScalarFunction left_divide_function = SCALAR(".\\", 2, number, y / x, false);
constexpr ScalarFunction power_function = SCALAR("^", 2, number, raised(x, y), is_complex_power(x, y));

// These are in the order of `Operator`.
constexpr std::array operator_functions{
    SCALAR("+", 2, number, x + y, false),
    SCALAR("-", 2, number, x - y, false),
    times_function,
    divide_function,
    left_divide_function,
    power_function,
    times_function,
    divide_function,
    left_divide_function,
    power_function,
    SCALAR("<", 2, logical, truth(x < y), false),
    SCALAR("<=", 2, logical, truth(x <= y), false),
    SCALAR(">", 2, logical, truth(x > y), false),
    SCALAR(">=", 2, logical, truth(x >= y), false),
    SCALAR("==", 2, logical, truth(x == y), false),
    SCALAR("!=", 2, logical, truth(x != y), false),
    SCALAR("&", 2, logical, truth(x != 0 && y != 0), is_nan(x) || is_nan(y)),
    SCALAR("|", 2, logical, truth(x != 0 || y != 0), is_nan(x) || is_nan(y)),
    SCALAR("-", 1, number, -x, false),
    SCALAR("+", 1, number, x, false),
    SCALAR("!", 1, logical, truth(x == 0), is_nan(x)),
    SCALAR("'", 1, as_operands, x, false),
};
static_assert(operator_functions.size() == static_cast<std::size_t>(Operator::transpose) + 1);

constexpr std::array named_functions{
    SCALAR("abs", 1, number, fabs(x), false),
    SCALAR("acos", 1, number, acos(x), fabs(x) > 1),
    SCALAR("acosh", 1, number, acosh(x), x < 1),
    SCALAR("asin", 1, number, asin(x), fabs(x) > 1),
    SCALAR("asinh", 1, number, asinh(x), false),
    SCALAR("atan", 1, number, atan(x), false),
    SCALAR("atan2", 2, of_numbers, atan2(x, y), false),
    SCALAR("atanh", 1, number, atanh(x), fabs(x) > 1),
    SCALAR("ceil", 1, number, ceil(x), false),
    SCALAR("cos", 1, number, cos(x), false),
    SCALAR("cosh", 1, number, cosh(x), false),
    SCALAR("double", 1, number, x, false),
    SCALAR("erf", 1, number, erf(x), false),
    SCALAR("exp", 1, number, exp(x), false),
    SCALAR("expm1", 1, number, expm1(x), false),
    SCALAR("fix", 1, number, trunc(x), false),
    SCALAR("floor", 1, number, floor(x), false),
    SCALAR("hypot", 2, of_numbers, hypot(x, y), false),
    SCALAR("isfinite", 1, logical, truth(is_finite(x)), false),
    SCALAR("isinf", 1, logical, truth(!is_finite(x) && !is_nan(x)), false),
    SCALAR("isnan", 1, logical, truth(is_nan(x)), false),
    SCALAR("log", 1, number, log(x), x < 0),
    SCALAR("log10", 1, number, log10(x), x < 0),
    SCALAR("log1p", 1, number, log1p(x), x < -1),
    SCALAR("log2", 1, number, log2(x), x < 0),
    SCALAR("logical", 1, logical, truth(x != 0), is_nan(x)),
    SCALAR("max", 2, as_operands, larger(x, y), false),
    SCALAR("min", 2, as_operands, smaller(x, y), false),
    SCALAR("mod", 2, of_numbers, modulus_of(x, y), false),
    SCALAR("rem", 2, of_numbers, remainder_of(x, y), false),
    SCALAR("round", 1, number, rounded(x), false),
    SCALAR("sign", 1, number, sign_of(x), false),
    SCALAR("sin", 1, number, sin(x), false),
    SCALAR("sinh", 1, number, sinh(x), false),
    SCALAR("sqrt", 1, number, sqrt(x), x < 0),
    SCALAR("tan", 1, number, tan(x), false),
    SCALAR("tanh", 1, number, tanh(x), false),
    SCALAR("xor", 2, logical, truth((x != 0) != (y != 0)), is_nan(x) || is_nan(y)),
};

#undef SCALAR

}  // namespace

std::string ScalarFunction::diagnostic() const {
  if (result == Result::logical) return "NaN is neither true nor false";
  return fmt::format("the result of `{}` would be complex", name);
}

void ScalarFunction::refuse_operands() const { throw Error(diagnostic()); }

const ScalarFunction& scalar_function(Operator op) { return operator_functions[static_cast<std::size_t>(op)]; }

const ScalarFunction* find_scalar_function(std::string_view name) {
  const auto* const found = std::ranges::find(named_functions, name, &ScalarFunction::name);
  return found != named_functions.end() ? found : nullptr;
}

Range::Range(double from, double by, double limit)
    : first(from), step(by), count(range_count(from, by, limit)), last(range_last(from, by, limit, count)) {
  if (!is_range(from, by, limit)) refuse("{}", diagnostic);
}

}  // namespace octad::script
