// The pipeline, the scans and the stable sorts.
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <deque>
#include <memory>
#include <numeric>
#include <set>

#include "support/gate.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

auto numbers_below(int end) {
  return
      [end, next = 0]() mutable { return next != end ? std::optional(std::make_unique<int>(next++)) : std::nullopt; };
}

TEST_CASE("a pipeline keeps its order and its bound") {
  for_each_runtime([](Setup& setup) {
    const int count = static_cast<int>(setup.input_size(3'000));
    const int bound = static_cast<int>(1 + setup.skewed(100));
    std::atomic<int> consumed = 0;
    int produced = 0;
    int most_in_flight = 0;
    int ends = 0;
    const auto produce = [&]() -> std::optional<int> {
      if (produced == count) return ++ends, std::nullopt;
      most_in_flight = std::max(most_in_flight, produced + 1 - consumed);
      return produced++;
    };
    bool in_order = true;
    ordered_pipeline(
        setup.runtime, static_cast<std::size_t>(bound), produce, [](int n) { return std::to_string(n); },
        [&](const std::string& text) { in_order &= text == std::to_string(consumed++); });
    CHECK(in_order);
    CHECK(consumed == count);
    CHECK(most_in_flight <= bound);
    CHECK(ends == 1);
  });
}

TEST_CASE("a pipeline transforms side by side, and ends at the first exception") {
  Runtime runtime({.workers = 4});
  Gate all(4);
  const auto meet = [&](std::unique_ptr<int> item) { return all.knock_and_wait(), std::move(item); };
  int last = -1;
  const auto consume = [&](std::unique_ptr<int> item) { (last = *item) == 9 ? throw std::range_error("") : void(); };
  CHECK_THROWS_AS(ordered_pipeline(runtime, SIZE_MAX, numbers_below(-1), meet, consume), std::range_error);
  CHECK(last == 9);
  CHECK_THROWS_AS(ordered_pipeline(runtime, 0, numbers_below(1), meet, consume), Error);
}

TEST_CASE("scans agree with the standard library's, in place too, for a combine that is not commutative") {
  using Affine = std::pair<std::uint64_t, std::uint64_t>;
  const auto compose = [](Affine f, Affine g) { return Affine(f.first * g.first, f.second * g.first + g.second); };
  for_each_runtime([&](Setup& setup) {
    std::vector<Affine> input(setup.input_size(20'000));
    for (Affine& each : input) each = {setup.random() | 1, setup.random()};
    std::vector<Affine> expected(input.size());
    std::deque<Affine> output(input.size());
    std::inclusive_scan(input.begin(), input.end(), expected.begin(), compose);
    octad::inclusive_scan(setup.runtime, input, output, compose);
    CHECK(std::ranges::equal(output, expected));
    std::exclusive_scan(input.begin(), input.end(), expected.begin(), Affine(3, 5), compose);
    octad::exclusive_scan(setup.runtime, input, input, Affine(3, 5), compose);
    CHECK((input == expected));
  });
}

TEST_CASE("a scan adds in the output's type, rounds alike on any number of workers, and needs equal lengths") {
  std::set<std::vector<double>> results;
  for_each_runtime([&](Setup& setup) {
    std::vector<double> sums(20'000);
    const auto terms = std::views::iota(0, 20'000);
    octad::exclusive_scan(setup.runtime, terms, sums, 0, [](double a, double b) { return a + b * 1.000'000'1; });
    CHECK(sums[3] != 3);
    results.insert(sums);
    sums.pop_back();
    CHECK_THROWS_AS(octad::inclusive_scan(setup.runtime, terms, sums, std::plus<>{}), Error);
  });
  CHECK(results.size() == 1);
}

template <class Range>
void check_stable_sorts(Setup& setup, auto make_key, auto make_payload) {
  Range rows(setup.input_size(6'000));
  const std::size_t keys = 1 + setup.skewed(rows.size() + 1);
  for (std::size_t i = 0; i < rows.size(); ++i) rows[i] = {make_key(setup.below(keys)), make_payload(i)};
  const auto key_of = &Range::value_type::first;
  const auto less = [](const auto& a, const auto& b) { return a.first < b.first; };
  Range expected = rows;
  std::stable_sort(expected.begin(), expected.end(), less);
  Range by_key = rows;
  stable_sort_by_key(setup.runtime, by_key, key_of);
  CHECK((by_key == expected));
  octad::stable_sort(setup.runtime, rows, less);
  CHECK((rows == expected));
}

TEST_CASE("stable sorts keep equal elements in order, whatever they are and wherever they lie") {
  for_each_runtime([](Setup& setup) {
    const auto number = [](std::size_t n) { return static_cast<int>(n) - 9; };
    check_stable_sorts<std::vector<std::pair<int, int>>>(setup, number, number);
    check_stable_sorts<std::vector<std::pair<std::string, int>>>(setup, string_for, number);
    check_stable_sorts<std::deque<std::pair<std::string, int>>>(setup, string_for, number);
  });
}

TEST_CASE("a stable sort of floating point keeps the order of the zeros") {
  Runtime runtime({.workers = 2});
  std::vector<double> zeros(5'000);
  for (std::size_t i = 0; i < zeros.size(); i += 3) zeros[i] = -0.0;
  const std::vector<double> before = zeros;
  octad::stable_sort(runtime, zeros);
  stable_sort_by_key(runtime, zeros, std::identity{});
  CHECK(std::ranges::equal(zeros, before, [](double a, double b) { return std::signbit(a) == std::signbit(b); }));
}

TEST_CASE("a stable sort keeps all its elements if a comparison throws, or is no order") {
  for_each_runtime([](Setup& setup) {
    std::vector<std::string> all(3'001);
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = "long enough for the heap " + std::to_string(10'000 + i);
    std::vector<std::string> items = all;
    std::shuffle(items.begin(), items.end(), setup.random);
    std::atomic<std::size_t> left = 1 + setup.below(30'000);
    const auto throwing = [&](const auto& a, const auto& b) {
      return --left == 0 ? throw std::range_error("") : a < b;
    };
    CHECK_THROWS_AS(octad::stable_sort(setup.runtime, items, throwing), std::range_error);
    octad::stable_sort(setup.runtime, items,
                       [](const auto& a, const auto& b) { return (a.back() * 31 + b.back()) % 7 < 3; });
    std::ranges::sort(items);
    CHECK((items == all));
  });
}

}  // namespace
}  // namespace octad::test
