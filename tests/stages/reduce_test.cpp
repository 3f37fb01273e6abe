// Jobs with `reduce`, and map-only jobs, against the serial model.
#include <memory>
#include <numeric>

#include "support/model.hpp"

namespace octad::test {
namespace {

struct Item {
  std::uint32_t key;
  std::uint32_t position;
};

std::vector<Item> random_items(Setup& setup) {
  std::vector<Item> items(setup.input_size(15'000));
  const std::size_t kind = setup.below(5);
  for (std::size_t i = 0; i < items.size(); ++i) {
    const std::array choices{setup.below(3), setup.below(10'000), setup.skewed(2'000), i / 4, items.size() - i};
    items[i] = {static_cast<std::uint32_t>(choices.at(kind)), static_cast<std::uint32_t>(i)};
  }
  return items;
}

TEST_CASE("reduce sees all of a key's values, in input order if the job is stable") {
  using Key = std::pair<std::uint8_t, std::string_view>;
  using Values = std::vector<std::uint32_t>;
  for_each_setup([](Setup& setup) {
    const bool stable = setup.options.stable = setup.below(2) == 0;
    const auto job = map_group<Key, std::uint32_t>(
        [](const Item& item, auto& emit) { emit(Key(item.key % 3, string_for(item.key / 3)), item.position); },
        [stable](const Key& /*key*/, std::span<const std::uint32_t> values) {
          Values all(values.begin(), values.end());
          if (!stable) std::ranges::sort(all);
          return all;
        });
    check_against_model(setup, job, random_items(setup), [](const Values& values, auto out) { out(values); });
  });
}

/// A key that can only be compared, and has padding.
struct Version {
  std::uint8_t major;
  std::uint32_t minor;
  auto operator<=>(const Version&) const = default;
};

struct EvenPositions {
  using Key = Version;
  using Value = std::uint32_t;
  using Output = std::string_view;

  static void map(const Item& item, auto& emit) {
    emit(Version{static_cast<std::uint8_t>(item.key % 5), item.key / 5}, item.position);
  }
  static std::size_t hash(const Version& key) { return key.minor / 2; }  // Poor, so that hashes collide.
  static void reduce(const Version& /*key*/, std::span<const Value> positions, auto& out) {
    for (const Value position : positions) {
      if (position % 2 == 0) out(string_for(position));
    }
  }
};

TEST_CASE("reduce may give any number of outputs for a key") {
  for_each_setup([](Setup& setup) {
    setup.options.stable = true;
    check_against_model(setup, EvenPositions{}, random_items(setup),
                        [](const auto& positions, auto out) { EvenPositions::reduce({}, positions, out); });
  });
}

TEST_CASE("a map-only job keeps every pair") {
  const auto job = map_only<std::string_view, std::uint32_t>(
      [](const Item& item, auto& emit) { emit(string_for(item.key), item.position); });
  for_each_setup([&](Setup& setup) {
    setup.options.stable = setup.below(2) == 0;
    check_against_model(setup, job, random_items(setup),
                        [](const auto& positions, auto out) { std::ranges::for_each(positions, out); });
  });
}

struct CountByRemainder {
  using Key = std::uint32_t;
  using Value = std::uint32_t;

  static void map(const Item& item, auto& emit) { emit(item.key, 1); }
  static Value combine(Value a, Value b) { return a + b; }
  static std::unique_ptr<Value> reduce(Key /*key*/, std::span<const Value> total) {
    return std::make_unique<Value>(total.size() == 1 ? total.front() : 0);
  }
  [[nodiscard]] std::size_t partition(Key key, std::size_t partitions) const { return key % partitions + excess; }

  std::size_t excess = 0;
};

TEST_CASE("a job's own partition decides where a key goes, and each is sorted by itself") {
  for_each_setup([](Setup& setup) {
    const std::vector<Item> items = random_items(setup);
    auto expected = groups_of(CountByRemainder{}, items);
    const auto result = run(setup.runtime, CountByRemainder{}, items, setup.options);
    if (setup.options.partitions != 0) CHECK(result.partitions() == setup.options.partitions);
    std::size_t right = 0;
    for (std::size_t index = 0; index < result.partitions(); ++index) {
      const auto partition = result.partition(index);
      if (setup.options.sorted) CHECK(std::ranges::is_sorted(partition, {}, [](const auto& pair) { return pair.key; }));
      for (const auto& [key, count] : partition) {
        if (key % result.partitions() == index && *count == std::exchange(expected[key], {}).size()) ++right;
      }
    }
    CHECK(right == expected.size());
    CHECK(right == result.size());
  });
}

TEST_CASE("a partition number out of range is an error") {
  Runtime runtime;
  CHECK_THROWS_WITH_AS(run(runtime, CountByRemainder{4}, std::vector<Item>{{1, 0}}, {.partitions = 4}),
                       "the job's partition returned 5, but there are 4 partitions", Error);
}

}  // namespace
}  // namespace octad::test
