#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <octad/exact_sum.hpp>
#include <span>

namespace octad {
namespace {

using Limbs = std::span<const std::uint64_t>;

bool bit_at(Limbs limbs, std::size_t position) { return (limbs[position / 64] >> (position % 64) & 1) != 0; }

bool any_bit_below(Limbs limbs, std::size_t position) {
  const std::uint64_t part = limbs[position / 64] & ((std::uint64_t{1} << (position % 64)) - 1);
  return part != 0 || std::ranges::any_of(limbs.first(position / 64), [](std::uint64_t limb) { return limb != 0; });
}

double rounded(Limbs magnitude) {
  constexpr std::size_t precision = std::numeric_limits<double>::digits;
  constexpr int least_exponent = -1074;
  while (magnitude.size() > 1 && magnitude.back() == 0) magnitude = magnitude.first(magnitude.size() - 1);
  const std::size_t width = 64 * (magnitude.size() - 1) + static_cast<std::size_t>(std::bit_width(magnitude.back()));
  const std::size_t dropped = width - std::min(width, precision);
  std::uint64_t significand = 0;
  for (std::size_t position = width; position-- > dropped;)
    significand = 2 * significand + (bit_at(magnitude, position) ? 1 : 0);
  if (dropped != 0 && bit_at(magnitude, dropped - 1) &&
      (significand % 2 != 0 || any_bit_below(magnitude, dropped - 1))) {
    ++significand;
  }
  return std::ldexp(static_cast<double>(significand), static_cast<int>(dropped) + least_exponent);
}

}  // namespace

double ExactSum::value() const {
  if (std::isnan(non_finite_)) return std::numeric_limits<double>::quiet_NaN();
  if (non_finite_ != 0) return non_finite_;
  if (limbs_.back() >> 63 == 0) return rounded(limbs_);
  ExactSum negated;
  std::ranges::transform(limbs_, negated.limbs_.begin(), [](std::uint64_t limb) { return ~limb; });
  negated += std::numeric_limits<double>::denorm_min();
  return -rounded(negated.limbs_);
}

}  // namespace octad
