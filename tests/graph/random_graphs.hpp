#pragma once

#include <doctest/doctest.h>

#include <array>
#include <numeric>
#include <random>

#include "graph/filters.hpp"
#include "graph/interpreter.hpp"

namespace octad::test {

class RandomGraphs {
 public:
  using Words = Modelled<std::uint32_t>;

  RandomGraphs(std::uint64_t seed, bool with_state) : random_(seed), with_state_(with_state) {
    std::ranges::generate(salts_, [&] { return static_cast<std::uint32_t>(random_()); });
  }

  std::size_t from(std::size_t least, std::size_t most) { return least + random_() % (most - least + 1); }

  /// Draws a graph whose buffers take at most `most_bytes`.
  Words next(std::size_t most_bytes) {
    for (;;) {
      try {
        Words drawn = draw(3) | draw(2);
        if (drawn.graph.schedule().buffer_bytes <= most_bytes) return drawn;
      } catch (const TooLarge&) {
      }
    }
  }

  /// Pushes random input in pieces of every scale, and checks after each piece that the output equals the
  /// interpreter's.
  template <class In, class Out>
  // NOLINTNEXTLINE(performance-unnecessary-value-param): a copy starts from the first state.
  void check(stream::Runner<In, Out>& runner, Interpreter interpreter, std::size_t items) {
    for (std::size_t left = items; left != 0;) {
      std::vector<In> piece(std::min(left, from(0, 1 + (items >> from(0, 12)))));
      left -= piece.size();
      std::deque<double> expected;
      for (In& item : piece) interpreter(item = In(random_() % 0xFFFFFFFF), expected);
      const std::vector<Out> output = runner.push(piece);
      REQUIRE(output.size() == expected.size());
      REQUIRE(std::ranges::mismatch(output, expected).in1 - output.begin() == std::ssize(output));
    }
  }

 private:
  struct TooLarge {};

  int small() { return static_cast<int>(from(1, from(1, 4))); }

  Words draw(int depth) {
    switch (from(0, depth == 0 ? 3 : 9)) {
      case 0: return from(0, 1) == 0 ? modelled_identity<std::uint32_t>() : other_types();
      case 1:
      case 2:
      case 3: return filter();
      case 4:
      case 5: return draw(depth - 1) | draw(depth - 1);
      default: return split_join(depth - 1);
    }
  }

  Words filter() {
    const int pop = small();
    const int peek = pop + static_cast<int>(from(0, 1) * from(0, 6));
    if (with_state_ && from(0, 2) == 0) return modelled(Remember{pop, peek, small()});
    return modelled(Mix{static_cast<std::uint8_t>(pop), std::span(salts_).subspan(from(0, 8), 4),
                        static_cast<std::uint16_t>(peek), std::span(shifts_).subspan(from(0, 2)), small()});
  }

  Words other_types() {
    const auto bytes = modelled_identity<std::uint8_t>();
    const auto widen = modelled(Widen{{{0.1, double(from(1, 9))}}});
    return modelled(Narrow{}) | modelled_split_join({2, 2}, {1, 1}, std::vector{bytes, bytes}) |
           modelled_split_join({2, 4}, {1, 2}, std::vector{widen, widen}) | modelled(Round{});
  }

  // The joiner's weights are computed from the branches' rates, so that the split-join balances.
  Words split_join(int depth) {
    const bool duplicates = from(0, 1) == 0;
    std::vector<Words> branches;
    std::vector<stream::Schedule> schedules;
    std::size_t rounds = 1;
    for (std::size_t left = from(1, 4); left != 0; --left) {
      schedules.push_back(branches.emplace_back(draw(depth)).graph.schedule());
      rounds = std::lcm(rounds, schedules.back().pop);
      if (std::max(rounds, schedules.back().push) > 100) throw TooLarge{};
    }
    std::vector<std::size_t> split_weights;
    std::vector<std::size_t> join_weights;
    std::size_t common = 0;
    for (const stream::Schedule& schedule : schedules) {
      if (!duplicates) split_weights.push_back(from(1, 3));
      join_weights.push_back((duplicates ? 1 : split_weights.back()) * rounds / schedule.pop * schedule.push);
      common = std::gcd(common, join_weights.back());
    }
    const std::size_t scale = from(1, 2);
    for (std::size_t& weight : join_weights) weight = weight / common * scale;
    return modelled_split_join(split_weights, join_weights, branches);
  }

  std::mt19937_64 random_;
  bool with_state_;
  std::array<std::uint32_t, 12> salts_{};
  std::array<std::uint8_t, 3> shifts_{3, 11, 20};
};

}  // namespace octad::test
