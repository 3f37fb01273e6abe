// Blocks that map fills directly, and the narrow form that records take in them.
#include <array>
#include <atomic>
#include <numeric>
#include <optional>

#include "algorithms/distinct_sketch.hpp"
#include "runtime/engine.hpp"
#include "support/model.hpp"

namespace octad::test {
namespace {

/// The sums of the first powers of each key's items. Every 50th item has no narrow form.
struct Moments {
  using Key = std::string_view;
  using Value = std::array<std::uint64_t, 8>;

  static Value powers_of(std::uint64_t item) {
    Value powers{1};
    for (std::size_t i = 1; i < powers.size(); ++i) powers.at(i) = powers.at(i - 1) * item;
    return powers;
  }

  void map(std::size_t item, auto& emit) const { emit(string_for(key_of(item)), powers_of(item)); }

  static Value combine(Value a, const Value& b) {
    std::ranges::transform(a, b, a.begin(), std::plus<>{});
    return a;
  }

  static std::optional<std::uint32_t> narrow(const Value& sums) {
    return sums[0] == 1 && sums[1] % 50 != 0 ? std::optional(static_cast<std::uint32_t>(sums[1])) : std::nullopt;
  }

  [[nodiscard]] Value widen(std::uint32_t item) const {
    ++*widened;
    return powers_of(item);
  }

  std::function<std::size_t(std::size_t)> key_of;
  std::atomic<std::size_t>* widened;
};

std::vector<std::size_t> numbers_below(std::size_t count) {
  std::vector<std::size_t> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 0);
  return numbers;
}

void check_moments(Setup& setup, const Moments& job, std::size_t items) {
  check_against_model(setup, job, numbers_below(items), [](const auto& values, auto out) {
    out(std::reduce(values.begin(), values.end(), Moments::Value{}, Moments::combine));
  });
}

TEST_CASE("narrow records give the same answer, on either route, when they spill, and when the keys drift") {
  std::atomic<std::size_t> widened = 0;
  for (const unsigned workers : {1U, 3U}) {
    Runtime runtime({.workers = workers});
    shrink(runtime);
    detail::Tuning& sizes = engine_of(runtime).tuning();
    sizes.block_bytes = sizes.bucket_bytes = 64 * detail::KiB;  // Rooms for more than a few records.
    const std::array<std::function<std::size_t(std::size_t)>, 3> spreads{
        [](std::size_t item) { return item * 7'919 % 40'009; }, [](std::size_t item) { return item * 7'919 % 3'001; },
        [](std::size_t item) { return item < 20'000 ? item * 7'919 % 20'011 : item * 8 + 7; }};
    for (std::size_t spread = 0; spread < spreads.size(); ++spread) {
      for (const RunOptions& options : {RunOptions{}, RunOptions{.sorted = true}, RunOptions{.memory = 3 << 20}}) {
        CAPTURE(workers);
        CAPTURE(spread);
        CAPTURE(options.sorted);
        CAPTURE(options.memory);
        Setup setup{runtime, options, {}};
        check_moments(setup, {spreads.at(spread), &widened}, 40'000);
      }
    }
  }
  // This is judged over all the jobs, since one job's route depends on its hash seed and on how its units are timed.
  CHECK(widened.load() > 40'000);
}

TEST_CASE("most records of a large job need no partition unit, unless partitions are asked for") {
  Runtime runtime({.workers = 1});
  const auto job = map_reduce<std::size_t, std::size_t>(
      [](std::size_t i, auto& emit) { emit(i * 0x9E3779B97F4A7C15, 1); }, std::plus<>{});
  const auto direct = run(runtime, job, indices(3'000'000));
  const auto ordinary = run(runtime, job, indices(3'000'000), {.partitions = direct.partitions()});
  CHECK(direct.size() == 3'000'000);
  CHECK(2 * direct.stats().units.partition < ordinary.stats().units.partition);
  CHECK(direct.stats().peak_bytes < ordinary.stats().peak_bytes / 4 * 5);
}

TEST_CASE("a sketch that skips low hashes counts as one that does not") {
  std::mt19937_64 random(first_seed());
  std::vector<std::uint64_t> hashes(1'000'000);
  detail::DistinctSketch plain;
  detail::DistinctSketch skipping;
  detail::SharedSketch shared;
  for (int round = 0; round < 3; ++round) {
    std::ranges::generate(hashes, std::ref(random));
    plain.add(hashes);
    skipping.add(hashes);
    shared.merge(skipping);
    skipping = shared.load();
    CHECK(skipping.estimate() == plain.estimate());
  }
}

}  // namespace
}  // namespace octad::test
