// Totals that are too large to travel with each pair: those of a job with `add`, and a large array's.
#include <atomic>
#include <numeric>

#include "runtime/engine.hpp"
#include "support/model.hpp"

namespace octad::test {
namespace {

/// Emits three kinds of row: two that may travel, and one that points at a temporary.
struct Tallies {
  using Key = std::string_view;
  using Value = std::array<std::uint32_t, 32>;

  void map(std::uint32_t item, auto& emit) const {
    const std::string key = string_for(item / 3);
    const std::uint32_t copy = item;
    if (item % 16 == kind) emit(key, &copy);
    if (item % 16 == 1 - kind) emit(key, std::pair(item, std::string_view(key)));
    if (item % 16 > 1) emit(key, item);
  }
  static void add(Value& total, std::uint32_t item) { total.at(item % total.size()) += item + 1; }
  static void add(Value& total, const std::uint32_t* item) { add(total, *item); }
  static void add(Value& total, std::pair<std::uint32_t, std::string_view> row) {
    if (row.second == string_for(row.first / 3)) add(total, row.first);
  }
  static Value combine(Value a, const Value& b) {
    std::ranges::transform(a, b, a.begin(), std::plus<>{});
    return a;
  }

  std::uint32_t kind;
};

TEST_CASE("rows of any kind add up to the model's totals") {
  for_each_setup([](Setup& setup) {
    std::vector<std::uint32_t> items(setup.input_size(8000));
    const std::size_t limit = setup.below(2) == 0 ? 60 : 9000;
    std::map<std::string, Tallies::Value> expected;
    for (std::uint32_t& item : items) {
      item = static_cast<std::uint32_t>(setup.below(2) == 0 ? setup.below(limit) : setup.skewed(limit));
      Tallies::add(expected[string_for(item / 3)], item);
    }
    const auto result = run(setup.runtime, Tallies{static_cast<std::uint32_t>(setup.below(2))}, items, setup.options);
    CHECK((std::map<std::string, Tallies::Value>(result.begin(), result.end()) == expected));
    CHECK(result.size() == expected.size());
    CHECK(result.stats().pairs == items.size());
  });
}

struct Registers {
  using Key = std::size_t;
  using Value = std::array<std::uint8_t, 1024>;

  static void map(std::size_t item, auto& emit) { emit(item * 7919 % 20'000, item); }
  static void add(Value& total, std::size_t item) { total.at(item / 20'000) = 1; }
  [[nodiscard]] Value combine(Value a, const Value& b) const {
    ++*combines;
    std::ranges::transform(a, b, a.begin(), std::bit_or<>{});
    return a;
  }
  static int reduce(Key /*key*/, std::span<const Value> total) {
    return std::reduce(total[0].begin(), total[0].end(), 0);
  }

  std::atomic<std::size_t>* combines;
};

TEST_CASE("a row that misses the table does not become a whole total, whatever the grouping and the workers") {
  for (const unsigned workers : {1U, 16U}) {
    Runtime runtime({.workers = workers});
    for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
      std::atomic<std::size_t> combines = 0;
      const auto result =
          run(runtime, Registers{&combines}, indices(1'000'000), {.grouping = grouping, .memory = 1024 << 20});
      CHECK(std::ranges::count(result, 50, &Pair<std::size_t, int>::value) == 20'000);
      CHECK(combines < 100'000);
    }
  }
}

struct Dense {
  using Key = int;
  using Value = std::uint64_t;

  static void map(int key, auto& emit) { emit(key, static_cast<Value>(key) + 1); }
  static Value combine(Value a, Value b) { return a + b; }
  [[nodiscard]] std::size_t key_range() const { return keys; }

  std::size_t keys;
};

TEST_CASE("an array that is larger than the cache gives the model's sums") {
  for_each_setup([](Setup& setup) {
    const Dense job{1 + setup.below(3000)};
    std::vector<int> keys(setup.input_size(30'000));
    for (int& key : keys) key = static_cast<int>(setup.skewed(job.keys));
    check_against_model(setup, job, keys,
                        [](const auto& values, auto out) { out(std::reduce(values.begin(), values.end())); });
    keys.push_back(-4);
    CHECK_THROWS_WITH_AS(run(setup.runtime, job, keys, setup.options), doctest::Contains("the key -4 is outside"),
                         Error);
  });
}

struct Sevenths {
  using Key = std::uint32_t;
  using Value = std::uint8_t;

  static void map(std::size_t item, auto& emit) { emit(static_cast<Key>(item * 7 % 2'100'000), 0xA5); }
  static Value combine(Value a, Value b) { return static_cast<Value>(a + b); }
  static std::size_t key_range() { return 5'000'000; }
};

TEST_CASE("a total in a large array may look like a place that is still blank") {
  static_assert(detail::DenseArray::blank == 0xA5);
  Runtime runtime({.workers = 1});
  const auto result = run(runtime, Sevenths{}, indices(3'000'000));
  CHECK(result.size() == 300'000);
  CHECK(std::ranges::all_of(result, [](const auto& pair) { return pair.value == 10 * 0xA5 % 256; }));
}

}  // namespace
}  // namespace octad::test
