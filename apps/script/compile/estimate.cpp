#include "script/compile/estimate.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "script/interpret/limits.hpp"
#include "script/interpret/scalar.hpp"

namespace octad::script {
namespace {

/// What the constant and the terms from `first_term` on can add up to.
Estimate span_of(const Affine& form, std::size_t first_term) {
  Estimate span{form.constant, form.constant};
  for (std::size_t i = first_term; i < form.terms.size(); ++i) {
    const auto [factor, most] = form.terms[i];
    if (factor != 0) (factor < 0 ? span.low : span.high) += factor * most;
  }
  return span;
}

/// A form is of use only while floating point computes it exactly.
Estimate with_form(Estimate estimate, Affine form) {
  const auto is_exact = [](double x) { return is_whole(x) && fabs(x) < limits::exact_whole / 4; };
  const Estimate span = span_of(form, 0);
  if (!is_exact(form.constant) || !std::ranges::all_of(form.terms, is_exact, &Affine::Term::factor)) return estimate;
  if (!is_exact(span.low) || !is_exact(span.high)) return estimate;
  return {std::max(estimate.low, span.low), std::min(estimate.high, span.high), std::move(form)};
}

Affine sum_of(Affine first, const Affine& second) {
  first.constant += second.constant;
  first.terms.resize(std::max(first.terms.size(), second.terms.size()));
  for (std::size_t i = 0; i < second.terms.size(); ++i) {
    Affine::Term& term = first.terms[i];
    term = {term.factor + second.terms[i].factor, std::max(term.most, second.terms[i].most)};
  }
  return first;
}

Affine scaled(Affine form, double times, double divisor) {
  form.constant = form.constant * times / divisor;
  for (Affine::Term& term : form.terms) term.factor = term.factor * times / divisor;
  return form;
}

/// Rounding keeps the order of numbers, so the extremes are at the corners.
Estimate between_corners(Operator op, const Estimate& left, const Estimate& right) {
  const ScalarFunction& function = scalar_function(op);
  const std::array corners{function(left.low, right.low), function(left.low, right.high),
                           function(left.high, right.low), function(left.high, right.high)};
  if (std::ranges::any_of(corners, is_nan)) return {};
  return {std::ranges::min(corners), std::ranges::max(corners)};
}

Estimate added(const Estimate& left, const Estimate& right) {
  const Estimate sum = between_corners(Operator::add, left, right);
  return left.form && right.form ? with_form(sum, sum_of(*left.form, *right.form)) : sum;
}

Estimate multiplied(const Estimate& left, const Estimate& right) {
  Estimate product = between_corners(Operator::times, left, right);
  if (!left.form || !right.form) return product;
  if (left.form->terms.empty()) return with_form(product, scaled(*right.form, left.form->constant, 1));
  return right.form->terms.empty() ? multiplied(right, left) : product;
}

Estimate divided(const Estimate& left, const Estimate& right) {
  if (right.low <= 0 && right.high >= 0) return {};
  Estimate quotient = between_corners(Operator::divide, left, right);
  if (!left.form || !right.form || !right.form->terms.empty()) return quotient;
  return with_form(quotient, scaled(*left.form, 1, right.form->constant));
}

/// Of the factors from `first_term` on.
std::int64_t common_divisor(const Affine& first, const Affine& second, std::size_t first_term) {
  std::int64_t divisor = 0;
  for (const Affine* const form : {&first, &second}) {
    for (std::size_t i = first_term; i < form->terms.size(); ++i)
      divisor = std::gcd(divisor, static_cast<std::int64_t>(form->terms[i].factor));
  }
  return divisor;
}

}  // namespace

Estimate Estimate::exactly(double value) { return is_nan(value) ? Estimate{} : with_form({value, value}, {value}); }

Estimate Estimate::counter(std::size_t number, double most) {
  Affine form{0, std::vector<Affine::Term>(number + 1)};
  form.terms.back() = {1, most};
  return with_form({0, most}, std::move(form));
}

Estimate estimate_of(Operator op, const Estimate& left, const Estimate& right) {
  using enum Operator;
  if (op == identity || op == transpose) return left;
  if (op == negate) return multiplied(Estimate::exactly(-1), left);
  if (op == add) return added(left, right);
  if (op == subtract) return added(left, estimate_of(negate, right, right));
  if (op == times || op == matrix_times) return multiplied(left, right);
  if (op == divide || op == matrix_divide) return divided(left, right);
  return scalar_function(op).result == ScalarFunction::Result::logical ? Estimate{0, 1} : Estimate{};
}

bool keep_apart(const Estimate& first, const Estimate& second) {
  if (first.high < second.low || second.high < first.low) return true;
  if (!first.form || !second.form) return false;
  const Affine& one = *first.form;
  const Affine& other = *second.form;

  // Such as 2i and 2i + 1.
  const auto gap = static_cast<std::int64_t>(one.constant - other.constant);
  if (const std::int64_t divisor = common_divisor(one, other, 0); divisor != 0 && gap % divisor != 0) return true;
  if (one.stride() != other.stride() || one.stride() == 0) return false;

  // Such as i + n j, where i stays below n.
  const double stride = fabs(one.stride());
  const double farthest = stride * one.terms.front().most;
  const std::int64_t inner = common_divisor(one, other, 1);
  if (farthest < static_cast<double>(inner) && gap % inner == 0) return true;

  // Such as n i + j, where j stays below n: the rest differs by less than a stride, or by more than all of them.
  const Estimate rest = estimate_of(Operator::subtract, span_of(one, 1), span_of(other, 1));
  return (rest.low > -stride && rest.high < stride) || rest.low > farthest || rest.high < -farthest;
}

}  // namespace octad::script
