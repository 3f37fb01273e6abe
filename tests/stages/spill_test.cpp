// What only a job beyond its bound does. That it gives the same answers is checked with every other setup.
#include <doctest/doctest.h>
#include <sys/resource.h>

#include <algorithm>
#include <atomic>
#include <filesystem>
#include <thread>

#include "support/folder.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

/// A runtime whose jobs spill after a few thousand records.
struct Cramped {
  static constexpr std::size_t memory = 256 * 1024;
  static constexpr std::size_t many = 60'000;

  explicit Cramped(const std::string& subfolder = "") : runtime({.workers = 3, .tmpdir = folder.path() / subfolder}) {
    shrink(runtime);
  }

  /// Returns a key that sorts as its number does, and is too long to be stored in place.
  static std::string name_of(std::size_t number) {
    return "a name with a number: " + std::to_string(1'000'000 + number);
  }

  auto names(RunOptions options = {.sorted = true, .memory = memory}, std::size_t count = many) {
    const auto map = [count](std::size_t item, auto& emit) {
      const std::size_t number = item * 7'919 % count;
      emit(name_of(number), number);
    };
    return run(runtime, map_reduce<std::string_view, std::size_t>(map, std::plus<>{}), indices(count), options);
  }

  static bool has_every_name_in_order(const Result<std::string_view, std::size_t>& result, std::size_t count = many) {
    std::size_t number = 0;
    for (const auto& [name, value] : result) {
      if (name != name_of(number) || value != number) return false;
      ++number;
    }
    return number == count && result.size() == count;
  }

  Folder folder;
  Runtime runtime;
};

TEST_CASE_FIXTURE(Cramped, "a job spills only beyond its bound, stays near it, and leaves no file") {
  CHECK(names({.sorted = true, .memory = 512 * memory}).stats().spilled_bytes == 0);
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    CAPTURE(grouping);
    // Blocks in flight weigh much in so small a bound, and on a busy machine a pre-empted worker holds more.
    std::array<std::uint64_t, 3> peaks{};
    for (std::uint64_t& peak : peaks) {
      const auto result = names({.grouping = grouping, .sorted = true, .memory = 4 * memory});
      CHECK(has_every_name_in_order(result));
      CHECK(result.stats().spilled_bytes > 4 * memory);
      CHECK(std::filesystem::is_empty(folder.path()));
      peak = result.stats().peak_bytes;
    }
    std::ranges::sort(peaks);
    CHECK(peaks.front() <= 6 * memory);
    CHECK(peaks.back() <= 8 * memory);
  }
}

TEST_CASE_FIXTURE(Cramped, "the disk space of finished spill partitions is freed while the job goes on") {
  const auto open_files = [&] {
    return std::ranges::count_if(std::filesystem::directory_iterator("/proc/self/fd"), [&](const auto& link) {
      std::error_code closed;
      return std::filesystem::read_symlink(link, closed).parent_path() == folder.path();
    });
  };
  constexpr std::uint64_t count = 1'500'000;
  const auto job =
      map_only<std::uint64_t, std::uint64_t>([](std::size_t i, auto& emit) { emit(i * 7'919 % count, i); });
  std::vector<std::ptrdiff_t> files;
  std::uint64_t in_order = 0;
  const auto consume = [&](const Result<std::uint64_t, std::uint64_t>& piece) {
    if (!piece.empty()) files.push_back(open_files());
    for (const auto& [key, item] : piece) in_order += std::uint64_t{key == in_order && item * 7'919 % count == key};
  };
  consume(run(runtime, job, indices(count), {.sorted = true, .memory = 48 * memory}, consume));
  CHECK(in_order == count);
  CHECK(files.front() >= 4);
  CHECK(files.back() <= 2);
}

TEST_CASE_FIXTURE(Cramped, "spill partitions that are too large are split again") {
  constexpr std::size_t count = 4 * many;
  const auto once = names({.sorted = true, .memory = 16 * memory}, count);
  const auto again = names({.sorted = true, .memory = memory}, count);
  CHECK(has_every_name_in_order(again, count));
  CHECK(again.stats().spilled_bytes > once.stats().spilled_bytes / 4 * 5);
  CHECK(again.stats().peak_bytes < 2 * memory);
}

TEST_CASE("a result on disk outlives its runtime, keeps its views, and can be changed") {
  constexpr std::size_t count = 150'000;  // Enough for its first pages to be let go.
  auto result = Cramped().names({.sorted = true, .memory = 8 * Cramped::memory}, count);
  std::vector<std::string_view> views;
  for (auto& [name, value] : result) {
    views.push_back(name);
    value *= 2;
  }
  std::size_t number = 0;
  for (const auto& pair : result) {
    REQUIRE(views[number] == Cramped::name_of(number));
    REQUIRE(pair.value == 2 * number++);
  }
  CHECK(number == count);
}

TEST_CASE_FIXTURE(Cramped, "a result on disk is the input of another job") {
  const auto reversing = map_only<std::size_t, std::string_view>(
      [](const auto& pair, auto& emit) { emit(many - 1 - pair.value, pair.key); });
  std::size_t place = 0;
  for (const auto& [key, name] : run(runtime, reversing, names(), {.sorted = true, .memory = memory})) {
    REQUIRE(key == place++);
    REQUIRE(name == name_of(many - place));
  }
  CHECK(place == many);
}

TEST_CASE_FIXTURE(Cramped, "a result on disk has the partitions that were asked for") {
  const auto result = names({.sorted = true, .partitions = 5, .memory = memory});
  REQUIRE(result.partitions() == 5);
  std::size_t number = 0;
  for (std::size_t index = 0; index < result.partitions(); ++index) {
    CHECK(result.partition(index).size() > many / 10);
    for (const auto& pair : result.partition(index)) REQUIRE(pair.value == number++);
  }
  CHECK(number == many);
}

struct InMillionPartitions {
  using Key = std::uint64_t;
  using Value = std::uint64_t;
  static void map(std::size_t index, auto& emit) { emit(index % 6000 * 7919, index); }
  static Value reduce(Key /*key*/, std::span<const Value> values) { return values.size(); }
  static std::size_t partition(Key key, std::size_t partitions) {
    return key / 3 * 5 % partitions / 2048 * 1024 + key % 2;
  }
};

TEST_CASE("a million partitions of the job's own cost no index in each block") {
  constexpr std::size_t partitions = std::size_t{1} << 20;
  Runtime runtime({.workers = 3});
  for (const std::size_t memory : {std::size_t{4} << 20, std::size_t{256} << 20}) {
    for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
      const auto result = run(runtime, InMillionPartitions{}, indices(600'000),
                              {.grouping = grouping, .sorted = true, .partitions = partitions, .memory = memory});
      CHECK(result.stats().peak_bytes < std::min<std::size_t>(2 * memory, 48 << 20));
      std::size_t right = 0;
      for (std::size_t number = 0; number < partitions; ++number) {
        const auto partition = result.partition(number);
        if (partition.empty()) continue;
        REQUIRE(std::ranges::is_sorted(partition, {}, &Pair<std::uint64_t, std::uint64_t>::key));
        for (const auto& [key, count] : partition)
          right += count == 100 && InMillionPartitions::partition(key, partitions) == number;
      }
      CHECK(right == 6000);
      CHECK(result.size() == 6000);
    }
  }
}

TEST_CASE_FIXTURE(Cramped, "one key may have more pairs than fit, if no reduce needs them all") {
  const auto map = [](std::size_t item, auto& emit) { emit(item % 8 == 0 ? item : 1, item); };
  const RunOptions options{.sorted = true, .stable = true, .memory = memory};

  const auto pairs = run(runtime, map_only<std::size_t, std::size_t>(map), indices(many), options);
  CHECK(pairs.size() == many);
  CHECK(std::ranges::is_sorted(pairs, {}, [](const auto& pair) { return std::pair(pair.key, pair.value); }));
  CHECK(pairs.stats().peak_bytes < 2 * memory);

  const auto sums = run(runtime, map_reduce<std::size_t, std::size_t>(map, std::plus<>{}), indices(many), options);
  CHECK(sums.size() == many / 8 + 1);
  CHECK(std::next(sums.begin())->value == many * (many - 1) / 2 - many * (many / 8 - 1) / 2);
}

TEST_CASE_FIXTURE(Cramped, "one key's values reach reduce in order if they fit, and are an error if not") {
  const auto job = map_group<std::string_view, std::uint32_t>(
      [](std::size_t item, auto& emit) { emit(name_of(0), static_cast<std::uint32_t>(item)); },
      [](std::string_view key, std::span<const std::uint32_t> items) {
        return key == name_of(0) && std::ranges::is_sorted(items) ? items.size() : 0;
      });
  const RunOptions options{.stable = true, .memory = memory};
  const auto result = run(runtime, job, indices(memory / 8), options);
  CHECK(result.stats().spilled_bytes > memory);
  CHECK(result.begin()->value == memory / 8);
  CHECK_THROWS_WITH_AS(run(runtime, job, indices(memory / 2), options),
                       doctest::Contains("the 131072 values of one key do not fit in memory"), Error);
}

TEST_CASE("one key's values with strings are held once") {
  constexpr std::size_t memory = 16 << 20;
  constexpr std::size_t count = 23'000;  // Too many for a round, and just few enough for one call.
  using Value = std::pair<std::string_view, std::array<char, 200>>;
  const auto text_of = [](std::size_t item) { return std::string(95, 'x') + std::to_string(10'000 + item); };
  const auto map = [&](std::size_t item, auto& emit) { emit(item < count ? 0 : item, Value{text_of(item), {}}); };
  const auto count_in_order = [&](std::size_t /*key*/, std::span<const Value> values) {
    std::size_t item = 0;
    for (const Value& value : values) item += std::size_t{value.first == text_of(item)};
    return item;
  };
  Runtime runtime({.workers = 1});
  const auto result = run(runtime, map_group<std::size_t, Value>(map, count_in_order), indices(2 * count),
                          {.sorted = true, .stable = true, .memory = memory});
  CHECK(result.begin()->value == count);
  CHECK(result.stats().spilled_bytes > 0);
  CHECK(result.stats().peak_bytes <= memory / 5 * 7);  // Buffers are rounded up.
}

struct CountingUpTo {
  using Key = int;
  using Value = std::size_t;
  using Output = std::size_t;

  static void map(std::size_t limit, auto& emit) { emit(0, limit); }
  static void reduce(Key /*key*/, std::span<const Value> limits, auto& out) {
    for (std::size_t number = 0; number < limits.front(); ++number) out(number);
  }
};

TEST_CASE_FIXTURE(Cramped, "a reduce may give more than fits") {
  const auto result = run(runtime, CountingUpTo{}, std::vector{many}, {.memory = memory});
  CHECK(result.size() == many);
  CHECK(std::ranges::is_sorted(result, {}, [](const auto& pair) { return pair.value; }));
  CHECK(result.stats().peak_bytes <= memory);
}

TEST_CASE("a job of long records goes on with fewer workers") {
  constexpr std::size_t memory = std::size_t{16} << 20;
  constexpr unsigned workers = 4;
  Runtime runtime({.workers = workers});
  std::atomic<unsigned> busy = 0;
  const auto job = map_group<std::string_view, int>(
      [](std::size_t item, auto& emit) { emit(std::to_string(item * 7 % 40) + std::string(memory / 16, 'x'), 0); },
      [&](std::string_view /*key*/, std::span<const int> /*values*/) {
        const bool alone = busy++ == 0;
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
        --busy;
        return alone;
      });
  const auto result = run(runtime, job, indices(40), {.sorted = true, .memory = memory});
  CHECK(result.size() == 40);
  CHECK(std::ranges::all_of(result, [](const auto& pair) { return pair.value; }));
}

TEST_CASE("a folder that cannot be used is named, once it is needed") {
  Cramped cramped("missing");
  CHECK(cramped.names({.memory = Cramped::memory}, 10).size() == 10);
  CHECK_THROWS_WITH_AS(cramped.names(), doctest::Contains("missing: No such file or directory"), Error);
}

TEST_CASE_FIXTURE(Cramped, "a limit on file size is an error, not a signal") {
  rlimit usual{};
  REQUIRE(getrlimit(RLIMIT_FSIZE, &usual) == 0);
  const rlimit tight{100'000, usual.rlim_max};
  std::string message;
  setrlimit(RLIMIT_FSIZE, &tight);
  try {
    names();
  } catch (const Error& error) {
    message = error.what();
  }
  setrlimit(RLIMIT_FSIZE, &usual);
  CHECK(message.find("File too large") != std::string::npos);
  CHECK(message.find(folder.path()) != std::string::npos);
}

TEST_CASE_FIXTURE(Cramped, "an exception between batches ends the job") {
  for (const std::size_t fatal : {std::size_t{0}, many / 2, many - 1}) {
    const auto job = map_group<std::size_t, std::size_t>(
        [](std::size_t item, auto& emit) { emit(item, item); },
        [fatal](std::size_t key, std::span<const std::size_t> /*values*/) { return key == fatal ? throw key : key; });
    CHECK_THROWS_AS(run(runtime, job, indices(many), {.sorted = true, .memory = memory}), std::size_t);
  }
}

}  // namespace
}  // namespace octad::test
