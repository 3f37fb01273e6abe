// What a user does around a job: looking keys up, reading other ranges, and comparing the groupings.
#include <atomic>
#include <cmath>
#include <deque>
#include <ranges>
#include <sstream>

#include "support/model.hpp"

namespace octad::test {
namespace {

/// Its equality ignores a member, so only the job can hash it.
struct Loose {
  bool operator==(const Loose& other) const { return id == other.id; }
  bool operator<(const Loose& other) const { return id < other.id; }

  std::size_t id;
  std::size_t ignored;
};

struct LooseCounts {
  using Key = Loose;
  using Value = int;
  static void map(std::size_t item, auto& emit) { emit({item / 2 * 2, item}, 1); }
  static Value combine(Value a, Value b) { return a + b; }
  static std::size_t hash(const Key& key) { return key.id; }
  static std::size_t partition(const Key& key, std::size_t partitions) { return key.id / 2 % partitions; }
};

TEST_CASE("find gives each key's first pair, and the end for any other key") {
  const auto names = map_only<std::string_view, std::size_t>(
      [](std::size_t item, auto& emit) { emit(string_for(item % 700 * 4 + 16), item); });
  for_each_setup([&](Setup& setup) {
    const std::size_t size = setup.input_size(3000);
    const auto listed = run(setup.runtime, names, indices(size), setup.options);
    std::map<std::string, const void*> first;
    for (const auto& pair : listed) first.emplace(pair.key, &pair);
    const auto counted = run(setup.runtime, LooseCounts{}, indices(size), setup.options);
    std::atomic<std::size_t> wrong = 0;
    parallel_for(setup.runtime, 3000, [&](std::size_t id) {
      const auto expected = first.find(string_for(id));
      const auto found = listed.find(string_for(id));
      wrong += expected == first.end() ? found != listed.end() : found == listed.end() || &*found != expected->second;
      wrong += (counted.find({id, 99}) != counted.end()) != (id % 2 == 0 && id < size);
    });
    CHECK(wrong == 0);
  });
  const Result<int, int> none;
  CHECK((none.find(1) == none.end()));
}

TEST_CASE("reduce may reorder its values, and any sized random-access range is an input") {
  const auto medians = map_group<int, int>([](int number, auto& emit) { emit(number % 2, number); },
                                           [](int /*key*/, std::span<int> values) {
                                             std::ranges::sort(values);
                                             return values[values.size() / 2];
                                           });
  const std::map<int, int> expected{{0, 5000}, {1, 5001}};
  const auto numbers = std::views::iota(0, 10'000) | std::views::reverse;
  const std::deque<int> kept(numbers.begin(), numbers.end());
  for_each_runtime([&](Setup& setup) {
    const auto as_map = [](const auto& result) { return std::map<int, int>(result.begin(), result.end()); };
    CHECK((as_map(run(setup.runtime, medians, numbers)) == expected));
    CHECK((as_map(run(setup.runtime, medians, concat(kept, std::deque<int>()))) == expected));
    auto later = submit(setup.runtime, medians, std::deque(kept));
    CHECK((as_map(later.get()) == expected));
    CHECK(run(setup.runtime, medians, std::vector{true, true}).find(1)->value == 1);
  });
}

TEST_CASE("compare times each grouping, and notices where they disagree") {
  Runtime runtime({.workers = 2});
  const auto lists = map_only<int, double>(
      [](std::size_t item, auto& emit) { emit(static_cast<int>(item * 7 % 10), item % 9 == 0 ? NAN : double(item)); });
  const Comparison found = compare(runtime, lists, indices(2000), {.sorted = true});
  CHECK(found.values_agree == true);
  CHECK(found.hash.stats.grouping == Grouping::hash);
  CHECK(found.sort.stats.grouping == Grouping::sort);
  CHECK((found.automatic.min_seconds <= found.automatic.seconds &&
         found.automatic.seconds <= found.automatic.max_seconds));
  std::ostringstream table;
  table << found;
  CHECK(table.str().c_str() == doctest::Contains("rounds"));

  struct Opaque {};
  std::atomic<int> calls = 0;
  const auto one_key = [](std::size_t /*item*/, auto& emit) { emit(1, 1); };
  const auto opaque = map_group<int, int>(one_key, [](int, std::span<const int>) { return std::vector<Opaque>(); });
  CHECK_FALSE(compare(runtime, opaque, indices(9)).values_agree.has_value());
  CHECK(compare(runtime, map_group<int, int>(one_key, [&](int, std::span<const int>) { return ++calls; }), indices(9))
            .values_agree == false);
  const auto changing = map_only<int, double>([&](std::size_t /*item*/, auto& emit) { emit(++calls, 1); });
  CHECK_THROWS_WITH_AS(compare(runtime, changing, indices(9)), doctest::Contains("different keys"), Error);
}

}  // namespace
}  // namespace octad::test
