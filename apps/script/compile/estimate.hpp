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

    double factor = 0;
    double most = 0;  ///< Of the counter.
  };

  /// From one iteration to the next.
  [[nodiscard]] double stride() const { return terms.empty() ? 0 : terms.front().factor; }
  bool operator==(const Affine&) const = default;

  double constant = 0;
  std::vector<Term> terms{};
};

struct Estimate {
  static Estimate exactly(double value);
  /// Of the counter with that number.
  static Estimate counter(std::size_t number, double most);

  double low = -unbounded;
  double high = unbounded;
  std::optional<Affine> form{};
};

/// Of an operator's result.
Estimate estimate_of(Operator op, const Estimate& left, const Estimate& right);

/// Whether two subscripts are sure to differ in any two different iterations.
bool keep_apart(const Estimate& first, const Estimate& second);

}  // namespace octad::script
