#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <octad/exact_sum.hpp>
#include <random>
#include <vector>

namespace octad::test {
namespace {

using Limits = std::numeric_limits<double>;

double sum_of(const std::vector<double>& terms) {
  ExactSum sum;
  for (const double term : terms) sum += term;
  return sum.value();
}

TEST_CASE("an exact sum rounds once, at the end") {
  CHECK(sum_of({}) == 0);
  CHECK(sum_of({1e308, 1e308, 1, -1e308, -1e308}) == 1);
  CHECK(sum_of(std::vector(10, 0.1)) == 1);
  CHECK(sum_of({-Limits::denorm_min(), 1, -1}) == -Limits::denorm_min());
  CHECK(sum_of({1, 0x1p-53}) == 1);
  CHECK(sum_of({1, 0x1p-53, 0x1p-1000}) == 1 + 0x1p-52);
}

TEST_CASE("an exact sum overflows and meets infinities as adding does") {
  CHECK(sum_of({Limits::max(), Limits::max()}) == Limits::infinity());
  CHECK(sum_of({-Limits::infinity(), 1}) == -Limits::infinity());
  CHECK(std::isnan(sum_of({Limits::infinity(), -Limits::infinity()})));
}

TEST_CASE("the exact sum of two doubles is their sum") {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> fraction(-1, 1);
  for (int round = 0; round < 10'000; ++round) {
    const int exponent = static_cast<int>(random() % 2'000) - 1'060;
    const double a = std::ldexp(fraction(random), exponent);
    const double b = std::ldexp(fraction(random), exponent + static_cast<int>(random() % 60));
    REQUIRE((ExactSum(a) + ExactSum(b)).value() == a + b);
  }
}

}  // namespace
}  // namespace octad::test
