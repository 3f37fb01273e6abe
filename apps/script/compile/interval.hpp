// What can be known of a value in a parfor before the loop runs.
#pragma once

#include <cstddef>
#include <limits>
#include <optional>
#include <vector>

#include "script/parse/syntax.hpp"

namespace octad::script {

inline constexpr double unbounded = std::numeric_limits<double>::infinity();

/// A constant, plus multiples of counters that run from 0: the parfor's first, then those of its inner loops. All are
/// whole numbers that a double holds exactly.
struct Affine {
  struct Term {
    bool operator==(const Term&) const = default;

    double coefficient = 0;
    double max_count = 0;  ///< Of the counter.
  };

  /// From one iteration to the next.
  [[nodiscard]] double stride() const { return terms.empty() ? 0 : terms.front().coefficient; }
  bool operator==(const Affine&) const = default;

  double constant = 0;
  std::vector<Term> terms{};
};

struct Interval {
  static Interval exactly(double value);
  /// Of the counter with that number.
  static Interval counter(std::size_t number, double max_count);

  double low = -unbounded;
  double high = unbounded;
  std::optional<Affine> form{};
};

/// Of an operator's result.
Interval interval_of(Operator op, const Interval& left, const Interval& right);

/// Whether two subscripts are sure to differ in any two different iterations.
bool never_overlap(const Interval& first, const Interval& second);

}  // namespace octad::script
