#include "scheduler/grain.hpp"

#include <doctest/doctest.h>

#include <vector>

#include "scheduler/tuning.hpp"

namespace octad::test {
namespace {

using namespace std::chrono_literals;
using detail::Duration;
using detail::Grain;
using Sizes = std::vector<std::size_t>;

// Returns the number of units in which one of the workers would take the whole input.
Sizes units_of(std::size_t items, unsigned workers, Duration per_item) {
  Grain grain = Grain::for_input(items, workers, 1, detail::tuning::max_unit_items);
  Sizes sizes;
  for (; items != 0; items -= sizes.back()) {
    sizes.push_back(std::min(grain.items(), items));
    grain.observe(sizes.back(), per_item * sizes.back());
  }
  return sizes;
}

TEST_CASE("trivial items go in few units on any number of workers, which at most double past their fair size") {
  CHECK((units_of(1'000, 2, 5ns) == Sizes{1, 16, 62, 124, 248, 496, 53}));
  CHECK((units_of(1'000, 64, 5ns) == Sizes{1, 2, 4, 8, 16, 32, 64, 128, 256, 489}));
}

TEST_CASE("items that take some time are left for every worker") {
  CHECK(std::ranges::max(units_of(1'000, 2, 1us)) == 62);
  CHECK(std::ranges::max(units_of(1'000, 64, 10us)) == 1);
}

}  // namespace
}  // namespace octad::test
