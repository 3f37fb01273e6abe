// Jobs with `combine`, against the serial model.
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "map/skew_watch.hpp"
#include "runtime/engine.hpp"
#include "support/model.hpp"

namespace octad::test {
namespace {

using Numbers = std::vector<std::uint32_t>;

// Draws few keys, many keys, one hot key, or keys that stop repeating half-way.
Numbers random_keys(Setup& setup) {
  Numbers keys(setup.input_size(30'000));
  const std::size_t kind = setup.below(5);
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const std::array choices{setup.below(10), setup.below(20'000), setup.skewed(5'000),
                             setup.below(10) == 0 ? setup.below(1'000) : 7, i < keys.size() / 2 ? i % 50 : i};
    keys[i] = static_cast<std::uint32_t>(choices.at(kind));
  }
  return keys;
}

constexpr auto sum_of_values = [](const auto& values, auto out) { out(std::reduce(values.begin(), values.end())); };

TEST_CASE("keys that come round in a long cycle are still combined early") {
  Runtime runtime({.workers = 1});
  const auto job = map_reduce<std::size_t, int>([](std::size_t i, auto& emit) { emit(i % 60'000, 1); }, std::plus<>{});
  const auto result = run(runtime, job, indices(6'000'000), {.partitions = 16});
  CHECK(result.size() == 60'000);
  CHECK(result.stats().units.partition < 20);  // All the pairs would fill 46 blocks.
}

TEST_CASE("an early table is closed for skewed keys alone, and opened again when they change") {
  std::mt19937_64 random(first_seed());
  detail::SkewWatch watch;
  std::unordered_set<std::uint64_t> table;
  const auto closes = [&](auto next_key) {
    for (int pair = 0; pair < 300'000; ++pair) {
      const std::uint64_t key = next_key();
      const bool missed = watch.closed() ? !table.contains(key) : table.insert(key).second;
      watch.observe(1, std::size_t{missed}, table.size(), table.size() >= 10'000);
    }
    return watch.closed();
  };
  const auto zipf = [&] {
    return static_cast<std::uint64_t>(std::exp(std::uniform_real_distribution(0.0, 16.0)(random)));
  };
  SUBCASE("even keys") {
    for (const std::uint64_t keys : {15'000U, 40'000U, 100'000U, 10'000'000U}) {
      watch = {};
      table.clear();
      CHECK_FALSE(closes([&] { return random() % keys; }));
    }
  }
  SUBCASE("skewed keys") {
    CHECK(closes(zipf));
    CHECK(table.size() < 20'000);
    CHECK_FALSE(closes([&] { return ~zipf(); }));
  }
}

TEST_CASE("a closed table folds its frequent keys, and loses none of the others") {
  const auto job = map_reduce<std::string_view, std::uint64_t>(
      [](std::uint32_t key, auto& emit) { emit(string_for(key), key); }, std::plus<>{});
  for_each_runtime([&](Setup& setup) {
    Numbers keys(60'000);
    for (std::size_t i = 0; i < keys.size(); ++i)
      keys[i] =
          static_cast<std::uint32_t>(setup.below(2) == 0 ? i / 20'000 * 8 + setup.below(8) : setup.below(1'000'000));
    engine_of(setup.runtime).tuning().table_bytes = 1 << 20;
    engine_of(setup.runtime).tuning().skewed_table_bytes = 1 << 10;
    check_against_model(setup, job, keys, sum_of_values);
  });
}

TEST_CASE("a new key that comes in a burst among settled ones is folded once, and in order") {
  const auto job = map_reduce<std::string_view, std::uint64_t>(
      [](std::pair<std::size_t, std::uint64_t> item, auto& emit) { emit(string_for(item.first), item.second); },
      [](std::uint64_t /*earlier*/, std::uint64_t later) { return later; });
  for_each_runtime([&](Setup& setup) {
    setup.options.stable = true;
    std::vector<std::pair<std::size_t, std::uint64_t>> items(60'000);
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = {setup.below(8) == 0 ? 20 + i / 100 : setup.below(20), i};
    check_against_model(setup, job, items, [](const auto& values, auto out) { out(values.back()); });
  });
}

struct LatestByCombining {
  using Key = std::size_t;
  using Value = std::pair<std::size_t, std::string_view>;

  // Every other key is frequent, which closes the table.
  static void map(std::size_t item, auto& emit) {
    static const std::string text(400, 'x');
    const bool is_rare = item % 2 == 1 && item < 40'000;
    emit(is_rare || item % 64 == 1 ? item : item % 8, Value{item, is_rare ? "" : std::string_view(text)});
  }
  static Value combine(const Value& a, const Value& b) { return a.first < b.first ? b : a; }
};

struct LatestByAdding : LatestByCombining {
  static void map(std::size_t item, auto& emit) { emit(item % 8, item); }
  static void add(Value& latest, std::size_t item) {
    static const std::string text(400, 'x');
    latest = combine(latest, {item, text});
  }
};

TEST_CASE_TEMPLATE("strings that values have given up do not pile up in a table", Job, LatestByCombining,
                   LatestByAdding) {
  constexpr std::size_t items = 200'000;
  Runtime runtime({.workers = 1});
  engine_of(runtime).tuning().skewed_table_bytes = 1 << 10;
  const auto result = run(runtime, Job{}, indices(items), {.sorted = true, .memory = 16 << 20});
  CHECK(result.begin()->value.first == items - 8);
  CHECK(result.stats().peak_bytes < 16 << 20);
}

TEST_CASE("sums by integer key equal the model's") {
  const auto job = map_reduce<std::int64_t, std::uint64_t>(
      [](std::uint32_t key, auto& emit) {
        for (std::uint32_t i = 0; i < key % 3; ++i) emit(1'000 - std::int64_t{key}, key + i);
      },
      std::plus<>{});
  for_each_setup([&](Setup& setup) { check_against_model(setup, job, random_keys(setup), sum_of_values); });
}

TEST_CASE("string keys and values are copied, whatever their length") {
  const auto job = map_reduce<std::string_view, std::string_view>(
      [](std::uint32_t key, auto& emit) { emit(string_for(key / 3), string_for(key)); },
      [](std::string_view a, std::string_view b) { return std::max(a, b); });
  for_each_setup([&](Setup& setup) {
    check_against_model(setup, job, random_keys(setup),
                        [](const auto& values, auto out) { out(std::ranges::max(values)); });
  });
}

TEST_CASE("a stable job may have a combine that is not commutative") {
  using Affine = std::pair<std::uint64_t, std::uint64_t>;
  const auto compose = [](Affine f, Affine g) { return Affine{f.first * g.first, f.second * g.first + g.second}; };
  const auto job = map_reduce<std::uint32_t, Affine>(
      [](std::pair<std::uint32_t, std::uint64_t> item, auto& emit) {
        emit(item.first, Affine{2 * item.second + 3, item.second});
      },
      compose);
  for_each_setup([&](Setup& setup) {
    std::vector<std::pair<std::uint32_t, std::uint64_t>> items;
    for (const std::uint32_t key : random_keys(setup)) items.emplace_back(key, items.size());
    setup.options.stable = true;
    check_against_model(setup, job, items, [&](const auto& values, auto out) {
      out(std::accumulate(values.begin(), values.end(), Affine{1, 0}, compose));
    });
  });
}

struct DenseSum {
  using Key = std::uint32_t;
  using Value = std::uint64_t;

  static void map(std::uint32_t key, auto& emit) { emit(key, key % 2); }  // A total of 0 is still a key.
  static Value combine(Value a, Value b) { return a + b; }
  [[nodiscard]] std::size_t key_range() const { return range; }

  std::size_t range = 0;
};

TEST_CASE("dense keys give what a table gives") {
  for_each_setup([](Setup& setup) {
    const Numbers keys = random_keys(setup);
    check_against_model(setup, DenseSum{keys.empty() ? 1 : std::ranges::max(keys) + 1}, keys, sum_of_values);
  });
}

TEST_CASE("a key outside key_range is an error that names both") {
  Runtime runtime;
  CHECK_THROWS_WITH_AS(run(runtime, DenseSum{10}, Numbers{1, 10}), "the key 10 is outside the job's key_range of 10",
                       Error);
}

struct Histograms {
  using Key = std::uint32_t;
  using Value = std::array<std::uint32_t, 16>;

  static void map(std::uint32_t number, auto& emit) { emit(number / 16, number % 16); }
  static void add(Value& counts, std::uint32_t bin) { ++counts.at(bin); }
  static Value combine(Value a, const Value& b) {
    std::ranges::transform(a, b, a.begin(), std::plus<>{});
    return a;
  }
};

TEST_CASE("add folds into a large accumulator") {
  for_each_setup([](Setup& setup) {
    const Numbers numbers = random_keys(setup);
    std::map<std::uint32_t, Histograms::Value> expected;
    for (const std::uint32_t number : numbers) ++expected[number / 16].at(number % 16);
    const auto actual = pairs_of(run(setup.runtime, Histograms{}, numbers, setup.options));
    CHECK(actual.size() == expected.size());
    CHECK((std::map(actual.begin(), actual.end()) == expected));
  });
}

}  // namespace
}  // namespace octad::test
