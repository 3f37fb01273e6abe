// Pairs that `emit` folds at once, without the batch.
#include <numeric>

#include "support/model.hpp"

namespace octad::test {
namespace {

using Words = std::vector<std::uint64_t>;

constexpr auto total_of = [](const auto& values, auto out) { out(std::reduce(values.begin(), values.end())); };

// The share of the pairs that are combined during their own `emit`, and alone.
double share_taking_shortcuts(const Words& keys, const RunOptions& options = {}) {
  Runtime runtime({.workers = 1});
  std::size_t combined = 0;
  std::size_t at_once = 0;
  const auto job = map_reduce<std::uint64_t, int>(
      [&](std::uint64_t key, auto& emit) {
        const std::size_t before = combined;
        emit(key, 1);
        at_once += static_cast<std::size_t>(combined == before + 1);
      },
      [&](int a, int b) { return ++combined, a + b; });
  CHECK(run(runtime, job, keys, options).stats().pairs == keys.size());
  return static_cast<double>(at_once) / static_cast<double>(keys.size());
}

TEST_CASE("most pairs of a few keys hit the lookup cache, whatever the keys' stride") {
  std::mt19937_64 random(first_seed());
  for (const std::uint64_t stride : Words{1, 4096, std::uint64_t{1} << 50, random()}) {
    for (const std::uint64_t count : Words{1, 100, 5'000}) {
      CAPTURE(stride);
      CAPTURE(count);
      Words keys(300'000);
      for (std::uint64_t& key : keys) key = random() % count * stride;
      CHECK(share_taking_shortcuts(keys) > 0.6);
    }
  }
}

TEST_CASE("a stable job has no lookup cache") {
  CHECK(share_taking_shortcuts(Words(100'000, 7), {.stable = true}) < 0.01);
}

TEST_CASE("keys that arrive in bursts outgrow the lookup cache, and none is lost") {
  const auto job = map_reduce<std::int32_t, std::uint64_t>(
      [](std::uint64_t key, auto& emit) { emit(500 - static_cast<std::int32_t>(key), key); }, std::plus<>{});
  for_each_runtime([&](Setup& setup) {
    Words keys;
    for (std::size_t known = 3; known < 150'000; known *= 6) {
      for (std::size_t key = 0; key < known; ++key) keys.push_back(key);
      for (int repeat = 0; repeat < 5'000; ++repeat) keys.push_back(setup.skewed(known));
    }
    check_against_model(setup, job, keys, total_of);
  });
}

struct WeaklyHashed {
  using Key = std::string_view;
  using Value = std::uint64_t;

  static void map(std::uint64_t id, auto& emit) { emit(string_for(id), id); }
  static Value combine(Value a, Value b) { return a + b; }
  static std::uint64_t hash(Key key) { return key.size() % 3; }
};

TEST_CASE("keys that share an entry stay apart") {
  for_each_runtime([](Setup& setup) {
    Words ids(20'000);
    for (std::uint64_t& id : ids) id = setup.below(60);
    check_against_model(setup, WeaklyHashed{}, ids, total_of);
  });
}

}  // namespace
}  // namespace octad::test
