#include "script/compile/interval.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "script/interpret/limits.hpp"
#include "script/interpret/scalar.hpp"

namespace octad::script {
namespace {

/// The interval of the sum of the form's constant and its terms from `first_term` on.
Interval span_of(const Affine& form, std::size_t first_term) {
  Interval span{form.constant, form.constant};
  for (std::size_t i = first_term; i < form.terms.size(); ++i) {
    const auto [coefficient, max_count] = form.terms[i];
    if (coefficient != 0) (coefficient < 0 ? span.low : span.high) += coefficient * max_count;
  }
  return span;
}

/// Adds the form to the interval and narrows the bounds to match, but only if floating point computes the form exactly.
Interval with_form(Interval interval, Affine form) {
  const auto is_exact = [](double x) { return is_whole(x) && fabs(x) < limits::exact_whole / 4; };
  const Interval span = span_of(form, 0);
  if (!is_exact(form.constant) || !std::ranges::all_of(form.terms, is_exact, &Affine::Term::coefficient))
    return interval;
  if (!is_exact(span.low) || !is_exact(span.high)) return interval;
  return {std::max(interval.low, span.low), std::min(interval.high, span.high), std::move(form)};
}

Affine sum_of(Affine first, const Affine& second) {
  first.constant += second.constant;
  first.terms.resize(std::max(first.terms.size(), second.terms.size()));
  for (std::size_t i = 0; i < second.terms.size(); ++i) {
    Affine::Term& term = first.terms[i];
    term = {term.coefficient + second.terms[i].coefficient, std::max(term.max_count, second.terms[i].max_count)};
  }
  return first;
}

Affine scaled(Affine form, double times, double divisor) {
  form.constant = form.constant * times / divisor;
  for (Affine::Term& term : form.terms) term.coefficient = term.coefficient * times / divisor;
  return form;
}

/// Rounding keeps the order of numbers, so the result's extremes come from the operands' bounds.
Interval between_corners(Operator op, const Interval& left, const Interval& right) {
  const ScalarFunction& function = scalar_function(op);
  const std::array corners{function(left.low, right.low), function(left.low, right.high),
                           function(left.high, right.low), function(left.high, right.high)};
  if (std::ranges::any_of(corners, is_nan)) return {};
  return {std::ranges::min(corners), std::ranges::max(corners)};
}

Interval added(const Interval& left, const Interval& right) {
  const Interval sum = between_corners(Operator::add, left, right);
  return left.form && right.form ? with_form(sum, sum_of(*left.form, *right.form)) : sum;
}

Interval multiplied(const Interval& left, const Interval& right) {
  Interval product = between_corners(Operator::times, left, right);
  if (!left.form || !right.form) return product;
  if (left.form->terms.empty()) return with_form(product, scaled(*right.form, left.form->constant, 1));
  return right.form->terms.empty() ? multiplied(right, left) : product;
}

Interval divided(const Interval& left, const Interval& right) {
  if (right.low <= 0 && right.high >= 0) return {};
  Interval quotient = between_corners(Operator::divide, left, right);
  if (!left.form || !right.form || !right.form->terms.empty()) return quotient;
  return with_form(quotient, scaled(*left.form, 1, right.form->constant));
}

/// The greatest common divisor of both forms' coefficients, from `first_term` on.
std::int64_t common_divisor(const Affine& first, const Affine& second, std::size_t first_term) {
  std::int64_t divisor = 0;
  for (const Affine* const form : {&first, &second}) {
    for (std::size_t i = first_term; i < form->terms.size(); ++i)
      divisor = std::gcd(divisor, static_cast<std::int64_t>(form->terms[i].coefficient));
  }
  return divisor;
}

}  // namespace

Interval Interval::exactly(double value) { return is_nan(value) ? Interval{} : with_form({value, value}, {value}); }

Interval Interval::counter(std::size_t number, double max_count) {
  Affine form{0, std::vector<Affine::Term>(number + 1)};
  form.terms.back() = {1, max_count};
  return with_form({0, max_count}, std::move(form));
}

Interval interval_of(Operator op, const Interval& left, const Interval& right) {
  using enum Operator;
  if (op == unary_plus || op == transpose) return left;
  if (op == negate) return multiplied(Interval::exactly(-1), left);
  if (op == add) return added(left, right);
  if (op == subtract) return added(left, interval_of(negate, right, right));
  if (op == times || op == matrix_times) return multiplied(left, right);
  if (op == divide || op == matrix_divide) return divided(left, right);
  return scalar_function(op).result == ScalarFunction::Result::logical ? Interval{0, 1} : Interval{};
}

bool never_overlap(const Interval& first, const Interval& second) {
  if (first.high < second.low || second.high < first.low) return true;
  if (!first.form || !second.form) return false;
  const Affine& one = *first.form;
  const Affine& other = *second.form;

  // The GCD test separates subscripts such as 2i and 2i + 1.
  const auto gap = static_cast<std::int64_t>(one.constant - other.constant);
  if (const std::int64_t divisor = common_divisor(one, other, 0); divisor != 0 && gap % divisor != 0) return true;
  if (one.stride() != other.stride() || one.stride() == 0) return false;

  // Subscripts such as i + n j are separate if i stays below n.
  const double stride = fabs(one.stride());
  const double farthest = stride * one.terms.front().max_count;
  const std::int64_t inner = common_divisor(one, other, 1);
  if (farthest < static_cast<double>(inner) && gap % inner == 0) return true;

  // Subscripts such as n i + j are separate if j stays below n. In general, what is added to the term in i must differ
  // by less than one stride, or by more than that term spans in the whole loop.
  const Interval rest = interval_of(Operator::subtract, span_of(one, 1), span_of(other, 1));
  return (rest.low > -stride && rest.high < stride) || rest.low > farthest || rest.high < -farthest;
}

}  // namespace octad::script
