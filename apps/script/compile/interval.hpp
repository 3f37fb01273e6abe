// Interval and affine analysis: what can be known of a number in a parfor before the loop runs.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "script/parse/syntax.hpp"

namespace octad::script {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// An affine form: a constant plus multiples of loop counters, each of which runs from 0. The first term is the
/// parfor's, and the others belong to its inner loops. All are whole numbers that a double holds exactly.
struct Affine {
  struct Term {
    bool operator==(const Term&) const = default;

    double coefficient = 0;
    double max_count = 0;  ///< The largest value of the counter.
  };

  /// How much the value changes from one iteration of the parfor to the next.
  [[nodiscard]] double stride() const { return terms.empty() ? 0 : terms.front().coefficient; }
  bool operator==(const Affine&) const = default;

  double constant = 0;
  std::vector<Term> terms{};
};

/// The bounds of a number, and its affine form if it has one.
struct Interval {
  static Interval exactly(double value);
  /// The interval of the counter of term `number`, which runs from 0 to `max_count`.
  static Interval counter(std::size_t number, double max_count);

  double low = -unbounded;
  double high = unbounded;
  std::optional<Affine> form{};
};

/// The interval of an operator's result.
Interval interval_of(Operator op, const Interval& left, const Interval& right);

/// Whether two subscripts are sure to differ in any two different iterations.
bool never_overlap(const Interval& first, const Interval& second);

}  // namespace octad::script
