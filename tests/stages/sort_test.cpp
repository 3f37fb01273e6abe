#include <atomic>
#include <deque>
#include <limits>
#include <memory>

#include "support/instruction_sets.hpp"
#include "support/model.hpp"

namespace octad::test {
namespace {

constexpr std::size_t patterns = 10;

std::vector<std::uint64_t> numbers_in(std::size_t pattern, std::size_t most, Setup& setup) {
  std::vector<std::uint64_t> numbers(setup.input_size(most));
  const std::size_t n = numbers.size();
  for (std::size_t i = 0; i < n; ++i) {
    const std::uint64_t any = setup.random();
    const std::array<std::uint64_t, patterns> choices{any,
                                                      any % 3,
                                                      any % 12 * 0x9E3779B97F4A7C15,
                                                      (any % 5 << 58) + (any >> 50),
                                                      i,
                                                      n - i,
                                                      std::min(i, n - i),
                                                      any >> (any % 64),
                                                      i % 2 == 0 ? any : any % 1'000,
                                                      ~std::uint64_t{0}};
    numbers[i] = choices.at(pattern);
  }
  return numbers;
}

template <class T, class Less = std::less<>>
void check_sort(Setup& setup, std::size_t most, auto convert, Less less = {}) {
  for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
    CAPTURE(pattern);
    T actual;
    for (const std::uint64_t number : numbers_in(pattern, most, setup)) actual.push_back(convert(number));
    T expected = actual;
    std::sort(expected.begin(), expected.end(), less);
    sort(setup.runtime, actual, less);
    CHECK((actual == expected));
  }
}

template <class Number, class Less = std::less<>>
void check_numbers(Setup& setup, Less less = {}) {
  const auto convert = [](std::uint64_t number) { return static_cast<Number>(static_cast<std::int64_t>(number)); };
  check_sort<std::vector<Number>>(setup, 20'000, convert, less);
}

TEST_CASE("numbers sort as std::sort sorts them") {
  for_each_runtime([](Setup& setup) {
    check_numbers<std::uint64_t>(setup);
    check_numbers<std::int64_t>(setup, std::greater<>{});
    check_numbers<std::int32_t>(setup);
    check_numbers<std::uint8_t>(setup);
    check_numbers<double>(setup);
  });
}

TEST_CASE("every instruction set sorts numbers alike") {
  Runtime runtime;
  Setup setup{runtime, {}, std::mt19937_64(1)};
  for_each_instruction_set([&] {
    check_numbers<std::uint64_t>(setup);
    check_numbers<std::int32_t>(setup);
    check_numbers<std::uint32_t>(setup, std::greater<>{});
    check_numbers<std::uint16_t>(setup);
  });
}

TEST_CASE("NaNs sort last") {
  Runtime runtime;
  std::vector<double> numbers(1'000, -std::numeric_limits<double>::quiet_NaN());
  for (std::size_t i = 0; i < 500; ++i) numbers[2 * i] = 100.0 - static_cast<double>(i);
  sort(runtime, numbers);
  CHECK(std::is_sorted(numbers.begin(), numbers.begin() + 500));
  CHECK(std::all_of(numbers.begin() + 500, numbers.end(), [](double number) { return std::isnan(number); }));
}

TEST_CASE("strings, comparisons and ranges that are not contiguous sort as std::sort sorts them") {
  for_each_runtime([](Setup& setup) {
    check_sort<std::vector<std::string>>(setup, 4'000,
                                         [](std::uint64_t number) { return string_for(number % 100'000); });
    check_sort<std::vector<std::uint64_t>>(setup, 8'000, std::identity{}, [](auto a, auto b) { return ~a < ~b; });
    check_sort<std::deque<std::uint64_t>>(setup, 4'000, std::identity{});
  });
}

TEST_CASE("sort_by_key moves whole elements") {
  using Record = std::pair<std::uint64_t, std::size_t>;
  for_each_runtime([](Setup& setup) {
    for (std::size_t pattern = 0; pattern < patterns; ++pattern) {
      std::vector<Record> records;
      for (const std::uint64_t number : numbers_in(pattern, 10'000, setup))
        records.emplace_back(number, records.size());
      const std::vector<Record> before = records;
      sort_by_key(setup.runtime, records, &Record::first);
      CHECK(std::ranges::is_sorted(records, {}, &Record::first));
      std::ranges::sort(records, {}, &Record::second);
      CHECK((records == before));
    }
  });
}

using Boxes = std::vector<std::unique_ptr<std::size_t>>;

Boxes shuffled_boxes(Setup& setup) {
  Boxes boxes(5'000);
  for (std::size_t i = 0; i < boxes.size(); ++i) boxes[i] = std::make_unique<std::size_t>(i);
  std::ranges::shuffle(boxes, setup.random);
  return boxes;
}

bool holds_each_once(const Boxes& boxes) {
  std::vector<bool> seen(boxes.size());
  for (const auto& box : boxes) {
    if (box) seen[*box] = true;
  }
  return std::ranges::count(seen, false) == 0;
}

TEST_CASE("a range keeps all its elements when a comparison throws") {
  for_each_runtime([](Setup& setup) {
    for (const int comparisons : {0, 300, 5'000, 20'000, 45'000}) {
      Boxes boxes = shuffled_boxes(setup);
      std::atomic<int> left = comparisons;
      const auto less = [&](const auto& a, const auto& b) {
        return left-- == 0 ? throw std::range_error("") : *a < *b;
      };
      CHECK_THROWS_AS(sort(setup.runtime, boxes, less), std::range_error);
      CHECK(holds_each_once(boxes));
    }
  });
}

TEST_CASE("a comparison that is no strict order loses no element") {
  for_each_runtime([](Setup& setup) {
    for (const std::size_t modulus : {1U, 2U, 7U}) {
      Boxes boxes = shuffled_boxes(setup);
      try {
        sort(setup.runtime, boxes, [&](const auto& a, const auto& b) { return (*a * 31 + *b / 3) % modulus == 0; });
      } catch (const Error& error) {
        CHECK(error.what() == doctest::Contains("not a strict order"));
      }
      CHECK(holds_each_once(boxes));
    }
  });
}

}  // namespace
}  // namespace octad::test
