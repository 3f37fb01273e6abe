// These tests run on a GPU or on the simulator.
#include <doctest/doctest.h>

#include <deque>
#include <numeric>
#include <octad/cuda.cuh>

#include "device/inputs.hpp"
#include "device/jobs.hpp"
#include "device/setups.hpp"
#include "device/user_memory.hpp"
#include "runtime/engine.hpp"
#include "support/folder.hpp"
#include "support/model.hpp"

OCTAD_CUDA_KERNELS(octad::test::Sums);

namespace octad::test {
namespace {

template <class Job>
void check_combined(Setup& setup, const Job& job, const auto& items) {
  check_against_model(setup, with_cuda(job), items, [](const auto& values, auto out) {
    out(std::accumulate(values.begin() + 1, values.end(), values.front(), Job::combine));
  });
}

template <class Job>
void check_listed(Setup& setup, const Job& job, const auto& items) {
  check_against_model(setup, with_cuda(job), items, [](const auto& values, auto out) {
    for (const auto& value : values) out(value);
  });
}

void check_against_cpu(Setup& setup, const auto& job, const auto& input) {
  auto pairs = pairs_of(run(setup.runtime, with_cuda(job), input, setup.options));
  std::ranges::sort(pairs);
  CHECK((pairs == pairs_of(run(setup.runtime, job, input, {.sorted = true}))));
}

TEST_CASE("a device sums integers as the serial model does") {
  for_each_device_setup(
      [](Setup& setup) { check_combined(setup, Sums{.spread = setup.below(2) << 40}, numbers(setup, 6000)); });
}

template <auto operation, class Value, class Key>
void check_declared(Setup& setup) {
  std::vector<Pair<Key, Value>> pairs;
  for (const std::uint32_t number : numbers(setup, 2000))
    pairs.push_back({static_cast<Key>(number - 1), static_cast<Value>(static_cast<int>(setup.below(2000)) - 1000)});
  check_combined(setup, Declared<operation, Value, Key>{}, pairs);
}

TEST_CASE("a device's own sums, minima and maxima are the serial model's") {
  for_each_device_setup([](Setup& setup) {
    check_declared<native::sum, double, std::int16_t>(setup);
    check_declared<native::minimum, std::int32_t, std::int32_t>(setup);
    check_declared<native::maximum, std::int64_t, std::uint64_t>(setup);
  });
}

TEST_CASE("a device tells small compound keys apart") {
  for_each_device_setup([](Setup& setup) { check_combined(setup, SmallPairs{}, numbers(setup, 2000)); });
}

TEST_CASE("a device reads input that is on it, pinned, or kept") {
  for_each_device_setup([](Setup& setup) {
    setup.options.stable = setup.below(4) == 0;
    const std::vector<std::uint32_t> items = numbers(setup, 2000);
    const UserMemory<std::uint32_t> pinned(items, Space::pinned);
    const auto kept = keep_on_devices(setup.runtime, items);
    const auto on_host = concat(std::span(pinned.data(), pinned.size()), items);
    check_against_cpu(setup, Sums{}, on_host);
    const UserMemory<std::uint32_t> resident(items);
    const auto mixed = concat(device_range(resident, resident.stream()), items);
    if (setup.options.backend == Backend::all && !items.empty()) {
      CHECK_THROWS_WITH_AS(run(setup.runtime, with_cuda(Sums{}), mixed, setup.options), doctest::Contains("only there"),
                           Error);
      CHECK_THROWS_WITH_AS(run(setup.runtime, with_cuda(Sums{}), device_range(items)), doctest::Contains("not a GPU's"),
                           Error);
      return;
    }
    auto pairs = pairs_of(run(setup.runtime, with_cuda(Sums{}), mixed, setup.options));
    std::ranges::sort(pairs);
    CHECK((pairs == pairs_of(run(setup.runtime, Sums{}, on_host, {.sorted = true}))));
  });
}

/// Passes on a result's pairs as they are.
template <class K, class V>
struct Copies {
  using Key = K;
  using Value = V;
  OCTAD_FN static void map(const Pair<Key, Value>& pair, auto& emit) { emit(pair.key, pair.value); }
};

template <class Job>
void check_on_device(Setup& setup, const Job& job, const auto& input) {
  const auto result = run_on_device(setup.runtime, with_cuda(job), input, setup.options);
  using Fetch = Copies<typename Job::Key, typename Job::Value>;
  auto pairs = pairs_of(run(setup.runtime, with_cuda(Fetch{}), result, {.stable = true}));
  if (setup.options.sorted) CHECK(std::ranges::is_sorted(pairs, {}, [](const auto& pair) { return pair.first; }));
  auto expected = pairs_of(run(setup.runtime, job, input));
  std::ranges::sort(pairs);
  std::ranges::sort(expected);
  CHECK((pairs == expected));
  CHECK(result.stats().groups == expected.size());
}

TEST_CASE("a result stays on the device, and feeds the next job") {
  for_each_device_setup([](Setup& setup) {
    if (setup.options.backend != Backend::cuda) return;
    engine_of(setup.runtime).tuning().max_shared_arena_bytes = SIZE_MAX;
    check_on_device(setup, Sums{}, numbers(setup, 3000));
    check_on_device(setup, Negatives{}, numbers(setup, 3000));
    check_on_device(setup, Fields{}, views_of(strings(setup, 800, 3)));
  });
}

TEST_CASE("a device counts strings of any length") {
  for_each_device_setup([](Setup& setup) {
    std::vector<std::string> lines = strings(setup, 1500, 4);
    // These lines are larger than a tiny arena.
    if (setup.below(4) == 0) lines.insert(lines.end(), 2, std::string(50'000, 'x'));
    check_combined(setup, Fields{}, views_of(lines));
  });
}

TEST_CASE("a device combines large values under compound keys") {
  for_each_device_setup([](Setup& setup) { check_combined(setup, Spans{}, numbers(setup, 2000)); });
}

TEST_CASE("a device keeps every value of a job without combine, and in a stable job their order") {
  for_each_device_setup([](Setup& setup) {
    setup.options.stable = setup.below(2) == 0;
    check_listed(setup, Lists{}, views_of(strings(setup, 600, 3)));
    check_listed(setup, Negatives{}, numbers(setup, 4000));
  });
}

TEST_CASE("a stable job's item may have more pairs than an arena holds") {
  for_each_device_setup([](Setup& setup) {
    setup.options.stable = true;
    check_listed(setup, Lists{}, views_of({"a", std::string(2500, 'b'), "c"}));
  });
}

TEST_CASE("a device finds the lines that the CPU finds") {
  const Folder folder;
  for_each_device_setup([&](Setup& setup) {
    const std::string text = lines(setup, 500);
    check_against_cpu(setup, Fields{}, concat(file_lines(folder.write("text", text)), text_lines(text)));
  });
}

TEST_CASE("a device reads a range that is not contiguous") {
  for_each_device_setup([](Setup& setup) {
    const std::vector<std::uint32_t> items = numbers(setup, 1000);
    check_against_cpu(setup, Sums{}, std::deque(items.begin(), items.end()));
  });
}

TEST_CASE("a device reads a result with strings") {
  for_each_device_setup([](Setup& setup) {
    check_against_cpu(setup, Fields{}, run(setup.runtime, Fields{}, views_of(strings(setup, 1500, 3))));
  });
}

TEST_CASE("a device reads indices and blocks, and has the job's side data") {
  for_each_device_setup([](Setup& setup) {
    const std::vector<int> keys{0, 99, 7, 7, static_cast<int>(setup.below(100))};
    std::vector<std::uint8_t> weights(1 + setup.below(300));
    std::iota(weights.begin(), weights.end(), 1);
    std::vector<std::uint16_t> data(setup.input_size(3000));
    std::iota(data.begin(), data.end(), 0);
    check_against_cpu(setup, Weights{keys, weights},
                      concat(indices(setup.input_size(2000)), blocks(data, 1 + setup.below(40))));
  });
}

TEST_CASE("a device's exact sums are the CPU's, to the last bit") {
  for_each_device_setup([](Setup& setup) { check_against_cpu(setup, Fractions{}, numbers(setup, 1000)); });
}

TEST_CASE("a key outside the range is the same error on a device") {
  for_each_device_setup([](Setup& setup) {
    const std::vector<int> keys{3, -5};
    const std::vector<std::uint8_t> weights{1};
    CHECK_THROWS_WITH_AS(run(setup.runtime, with_cuda(Weights{keys, weights}), indices(10), setup.options),
                         "the key -5 is outside the job's key_range of 100", Error);
  });
}

TEST_CASE("one key can have many values on a device") {
  for_each_device_setup([](Setup& setup) {
    if (setup.options.sorted && setup.options.backend == Backend::cuda)
      check_combined(setup, Sums{}, std::vector<std::uint32_t>(5000, 1));
  });
}

TEST_SUITE("full device") {
  TEST_CASE("a full device sums under a hot key") {
    for_each_full_device(
        [](Setup& setup, std::size_t size) { check_against_cpu(setup, Sums{}, numbers_with_hot_one(setup, size)); });
  }

  TEST_CASE("a full device combines large values, and exact sums") {
    for_each_full_device([](Setup& setup, std::size_t size) {
      const std::vector<std::uint32_t> items = numbers_with_hot_one(setup, size);
      check_against_cpu(setup, Spans{}, items);
      check_against_cpu(setup, Fractions{}, items);
    });
  }

  TEST_CASE("a full device counts long strings") {
    for_each_full_device([](Setup& setup, std::size_t size) {
      const std::string text = long_lines(numbers_with_hot_one(setup, size));
      check_against_cpu(setup, Fields{}, text_lines(text));
    });
  }

  TEST_CASE("a full device sorts keys with an empty value") {
    for_each_full_device([](Setup& setup, std::size_t size) {
      const std::vector<std::uint32_t> items = numbers_with_hot_one(setup, size);
      const auto found = run(setup.runtime, with_cuda(Keys{}), items, setup.options);
      const auto expected = run(setup.runtime, Keys{}, items, {.sorted = true});
      const auto key = [](const auto& pair) { return pair.key; };
      CHECK(found.size() == size);
      CHECK(std::ranges::equal(found, expected, {}, key, key));
    });
  }
}

}  // namespace
}  // namespace octad::test
