#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <octad/octad.hpp>

namespace octad::apps {

/// The NAS Parallel Benchmarks' EP: draws Gaussian pairs by the polar method. An item is the index of a batch.
struct GaussianPairs {
  template <class Sum>
  struct Tally {
    Sum x{};
    Sum y{};
    std::array<std::uint64_t, 10> rings{};  ///< The count of pairs, by the whole part of max(|x|, |y|).
  };

  using Item = std::size_t;
  using Key = int;
  using Value = Tally<ExactSum>;

  static constexpr std::size_t batch_pairs = 2048;

  /// The benchmark's random number generator. It starts after the first `skipped` numbers.
  class Uniform {
   public:
    OCTAD_FN explicit Uniform(std::uint64_t skipped) {
      for (std::uint64_t power = multiplier; skipped != 0; skipped /= 2, power *= power)
        state_ *= skipped % 2 != 0 ? power : 1;
    }
    /// Returns the next number, between -1 and 1.
    OCTAD_FN double operator()() {
      return static_cast<double>(static_cast<std::int64_t>((state_ *= multiplier) & mask)) * 0x1p-45 - 1;
    }

   private:
    static constexpr std::uint64_t multiplier = 1220703125;
    static constexpr std::uint64_t mask = (std::uint64_t{1} << 46) - 1;
    std::uint64_t state_ = 271828183;
  };

  OCTAD_FN static void map(std::size_t batch, auto& emit) {
    constexpr std::size_t round_pairs = 64;
    Uniform uniform(2 * batch_pairs * batch);
    Tally<double> tally;
    for (std::size_t round = 0; round < batch_pairs / round_pairs; ++round) {
      // The pairs inside the circle are picked first, without a branch, since the CPU cannot predict which they are.
      std::array<std::array<double, 3>, round_pairs> inside;
      std::size_t count = 0;
      for (std::size_t pair = 0; pair < round_pairs; ++pair) {
        const double x = uniform();
        const double y = uniform();
        inside[count] = {x, y, x * x + y * y};
        count += x * x + y * y <= 1 ? 1 : 0;
      }
      for (auto& [x, y, scale] : std::span(inside).first(count)) scale = -2 * std::log(scale) / scale;
      for (const auto& [x, y, scale] : std::span(inside).first(count)) {
        const double factor = std::sqrt(scale);
        tally.x += x * factor;
        tally.y += y * factor;
        ++tally.rings[static_cast<unsigned>(std::max(std::fabs(x), std::fabs(y)) * factor)];
      }
    }
    emit(0, tally);
  }

  template <class Sum>
  OCTAD_FN static void add(Value& total, const Tally<Sum>& tally) {
    total.x += tally.x;
    total.y += tally.y;
    for (std::size_t ring = 0; ring < total.rings.size(); ++ring) total.rings[ring] += tally.rings[ring];
  }

  OCTAD_FN static Value combine(Value a, const Value& b) { return add(a, b), a; }
  static std::size_t key_range() { return 1; }
};

}  // namespace octad::apps
