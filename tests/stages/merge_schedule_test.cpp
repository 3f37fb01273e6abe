#include "merge_sort/merge_schedule.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <bit>
#include <numeric>
#include <random>

namespace octad::test {
namespace {

using detail::MergeOrder;
using Positions = std::vector<std::size_t>;  // A run, as the positions of the quick-sorted runs in it.
using Schedule = detail::MergeSchedule<Positions>;

struct Outcome {
  std::size_t moved = 0;  // How many quick-sorted runs' worth of records the merges have moved.
  Positions whole;
};

// Runs arrive in the given order, and a merge is finished before the next arrives.
Outcome merge_all(const Positions& arrivals, std::size_t closed_after, MergeOrder order) {
  Schedule schedule;
  Outcome outcome;
  const auto follow = [&](std::optional<Schedule::Step> step) {
    while (step && step->right) {
      step->left.insert(step->left.end(), step->right->begin(), step->right->end());
      outcome.moved += step->left.size();
      step = schedule.add(step->node, step->left, order);
    }
    if (step) outcome.whole = step->left;
  };
  for (std::size_t arrived = 0; arrived < arrivals.size(); ++arrived) {
    follow(schedule.add({0, arrivals[arrived]}, {arrivals[arrived]}, order));
    if (arrived == closed_after) std::ranges::for_each(schedule.close(arrivals.size(), order), follow);
  }
  return outcome;
}

Positions in_order(std::size_t runs) {
  Positions positions(runs);
  std::iota(positions.begin(), positions.end(), 0);
  return positions;
}

TEST_CASE("the balanced schedule keeps the runs' order and moves each at most log n times") {
  std::mt19937_64 random(1);
  for (std::size_t runs = 1; runs <= 130; ++runs) {
    Positions arrivals = in_order(runs);
    std::ranges::shuffle(arrivals, random);
    const Outcome outcome = merge_all(arrivals, random() % runs, MergeOrder::balanced);
    REQUIRE((outcome.whole == in_order(runs)));
    REQUIRE(outcome.moved <= runs * static_cast<std::size_t>(std::bit_width(runs - 1)));
  }
}

TEST_CASE("the greedy schedule moves the same records more often") {
  constexpr std::size_t runs = 64;
  const Outcome greedy = merge_all(in_order(runs), runs - 1, MergeOrder::greedy);
  CHECK(std::ranges::is_permutation(greedy.whole, in_order(runs)));
  CHECK(greedy.moved == runs * (runs + 1) / 2 - 1);
  CHECK(merge_all(in_order(runs), runs - 1, MergeOrder::balanced).moved == runs * 6);
}

}  // namespace
}  // namespace octad::test
