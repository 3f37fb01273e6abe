#include <doctest/doctest.h>

#include <atomic>
#include <cmath>
#include <numeric>
#include <set>

#include "support/gate.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

TEST_CASE("parallel_for visits each index once, whatever the grain") {
  for_each_runtime([](Setup& setup) {
    for (const std::size_t grain : {0U, 1U, 7U, 100'000U}) {
      std::vector<int> visits(setup.input_size(20'000));
      parallel_for(setup.runtime, visits.size(), [&](std::size_t i) { ++visits[i]; }, {.grain = grain});
      CHECK(std::ranges::count(visits, 1) == visits.size());
    }
  });
}

TEST_CASE("a negative count is an empty loop") {
  Runtime runtime({.workers = 1});
  CHECK_NOTHROW(parallel_for(runtime, -1, [](std::size_t) { throw std::range_error(""); }));
  CHECK(parallel_reduce(
            runtime, -5L, 7, [](std::size_t) { return 1; }, std::plus<>{}) == 7);
}

TEST_CASE("a count may be a constant that is not captured, or an object that converts") {
  Runtime runtime({.workers = 1});
  constexpr std::size_t constant = 3;
  std::atomic<std::size_t> visits = 0;
  [&runtime, &visits] { parallel_for(runtime, constant, [&](std::size_t) { ++visits; }); }();
  parallel_for(runtime, visits, [&](std::size_t) { ++visits; });
  CHECK(visits == 6);
}

TEST_CASE("parallel_reduce combines in index order") {
  for_each_runtime([](Setup& setup) {
    const auto digits = [](std::size_t i) { return std::to_string(i); };
    std::string expected;
    for (std::size_t i = 0; i < 5'000; ++i) expected += digits(i);
    CHECK(parallel_reduce(setup.runtime, 5'000, std::string(), digits, std::plus<>{}) == expected);
  });
}

TEST_CASE("parallel_reduce rounds alike on any number of workers") {
  std::set<double> sums;
  for_each_runtime([&](Setup& setup) {
    const auto term = [](std::size_t i) { return std::sin(static_cast<double>(i)) * 1e9; };
    sums.insert(parallel_reduce(setup.runtime, 50'000, 0.0, term, std::plus<>{}, {.grain = setup.below(100)}));
  });
  CHECK(sums.size() == 1);
}

TEST_CASE("sections run side by side") {
  Runtime runtime({.workers = 3});
  Gate all_three(3);
  const auto meet = [&] { all_three.knock_and_wait(); };
  CHECK_NOTHROW(sections(runtime, meet, meet, meet));
}

TEST_CASE("transform_blocks passes its ranges through the local store, if there is one") {
  for (const std::size_t store : {0U, 65'536U}) {
    Runtime runtime({.local_store = store});
    std::vector<int> input(100'003);
    std::iota(input.begin(), input.end(), 0);
    std::vector<double> output(input.size(), 0.5);
    std::atomic<bool> copied = false;
    transform_blocks(runtime, input, output, [&](std::span<const int> in, std::span<double> out) {
      if (in.data() != &input[static_cast<std::size_t>(in.front())]) copied = true;
      for (std::size_t i = 0; i < in.size(); ++i) out[i] += in[i];
    });
    CHECK(copied == (store != 0));
    CHECK(std::ranges::equal(input, output, [](int in, double out) { return out == in + 0.5; }));
    output.pop_back();
    CHECK_THROWS_AS(transform_blocks(runtime, input, output, [](auto, auto) {}), Error);
  }
}

}  // namespace
}  // namespace octad::test
