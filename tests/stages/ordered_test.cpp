// Input that is in order, or nearly so: in jobs, against the serial model, and in the range sorts.
#include <atomic>
#include <numeric>

#include "runtime/engine.hpp"
#include "support/model.hpp"

namespace octad::test {
namespace {

using Keys = std::vector<std::uint32_t>;

Keys in_some_order(Setup& setup, std::size_t size) {
  Keys keys(size);
  const std::size_t fan_in = std::array<std::size_t, 4>{1, 2, 5, 700}.at(setup.below(4));
  const std::size_t cycle = size / std::array<std::size_t, 4>{1, 1, 2, 12}.at(setup.below(4)) + 1;
  for (std::size_t i = 0; i < size; ++i) keys[i] = static_cast<std::uint32_t>(i % cycle / fan_in);
  if (size == 0) return keys;
  if (setup.below(3) == 0) std::ranges::reverse(keys);
  const auto anywhere = [&] { return keys.begin() + static_cast<std::ptrdiff_t>(setup.below(size)); };
  const std::size_t kind = setup.below(5);
  for (std::size_t left = setup.skewed(size / 8 + 1) + 1; left != 0; --left) {
    if (kind == 0) std::iter_swap(anywhere(), anywhere());
    if (kind == 1) *anywhere() = *anywhere();
    if (kind == 2) keys[size - left] = *anywhere();
    if (kind == 3) keys[left - 1] = *anywhere();
  }
  return keys;
}

std::string ordered_name(std::uint32_t key) {
  return std::string(key % 2 == 0 ? 3 : 30, '0').insert(0, std::to_string(1'000'000 + key));
}

TEST_CASE("sums and lists of ordered keys equal the model's") {
  const auto numbers = map_reduce<std::uint32_t, std::uint64_t>(
      [](std::uint32_t key, auto& emit) { emit(key, key + 1); }, std::plus<>{});
  const auto names =
      map_only<std::string_view, std::uint32_t>([](std::uint32_t key, auto& emit) { emit(ordered_name(key), key); });
  for_each_setup([&](Setup& setup) {
    check_against_model(setup, numbers, in_some_order(setup, setup.input_size(30'000)),
                        [](const auto& values, auto out) { out(std::reduce(values.begin(), values.end())); });
    check_against_model(setup, names, in_some_order(setup, setup.input_size(6000)),
                        [](const auto& values, auto out) { std::ranges::for_each(values, out); });
  });
}

/// Counts its comparisons, and has no digits to be radix sorted by.
struct Counted {
  static inline std::atomic<std::size_t> comparisons = 0;
  bool operator==(const Counted&) const = default;
  bool operator<(const Counted& other) const { return ++comparisons, number < other.number; }

  std::size_t number;
};

TEST_CASE("ordered input takes a few comparisons for each pair, in a job and in a sort") {
  constexpr std::size_t size = 300'000;
  Runtime runtime({.workers = 3});
  const auto job = map_reduce<Counted, int>([](Counted key, auto& emit) { emit(key, 1); }, std::plus<>{});
  for (const std::size_t swaps : {0U, 1000U}) {
    for (const bool reversed : {false, true}) {
      std::vector<Counted> keys(size);
      for (std::size_t i = 0; i < size; ++i) keys[reversed ? size - 1 - i : i] = {i / 2};
      std::mt19937_64 random(first_seed());
      for (std::size_t swap = 0; swap < swaps; ++swap) std::swap(keys[random() % size], keys[random() % size]);
      Counted::comparisons = 0;
      const auto result = run(runtime, job, keys, {.sorted = true});
      CHECK(Counted::comparisons < 4 * size);
      CHECK(result.size() == size / 2);
      CHECK(result.stats().grouping == Grouping::sort);
      Counted::comparisons = 0;
      sort(runtime, keys);
      CHECK(Counted::comparisons < 2 * size);
      CHECK(std::ranges::is_sorted(keys, {}, &Counted::number));
    }
  }
}

TEST_CASE("hash grouping finds even ranges for keys that drift") {
  Runtime runtime({.workers = 2});
  engine_of(runtime).tuning().fold_bytes = 1 << 20;
  const auto job =
      map_reduce<std::size_t, std::size_t>([](std::size_t item, auto& emit) { emit(item, 1); }, std::plus<>{});
  const auto result =
      run(runtime, job, indices(3'000'000), {.grouping = Grouping::hash, .sorted = true, .partitions = 16});
  for (std::size_t partition = 0; partition < 16; ++partition)
    CHECK(result.partition(partition).size() < result.size() / 4);
}

TEST_CASE("a sort merges stragglers back, and keeps every element if its comparison throws") {
  for_each_runtime([](Setup& setup) {
    for (int round = 0; round < 6; ++round) {
      Keys keys = in_some_order(setup, round == 0 ? 150'000 : setup.input_size(8000));
      std::vector<std::string> names(std::min<std::size_t>(keys.size(), 8000));
      std::ranges::transform(std::span(keys).first(names.size()), names.begin(), ordered_name);
      Keys expected = keys;
      std::ranges::sort(expected);
      sort(setup.runtime, keys);
      CHECK((keys == expected));

      std::vector<std::string> sorted_names = names;
      std::ranges::sort(sorted_names);
      std::atomic<std::size_t> left = setup.below(2 * names.size() + 1);
      try {
        sort(setup.runtime, names, [&](const std::string& a, const std::string& b) {
          return --left != 0 ? a < b : throw std::domain_error(a);
        });
      } catch (const std::domain_error&) {
        std::ranges::sort(names);
      }
      CHECK((names == sorted_names));
    }
  });
}

}  // namespace
}  // namespace octad::test
