// User code and files that misbehave. What any job's members throw is in stages/failures_test.cpp.
#include <doctest/doctest.h>

#include <atomic>
#include <fstream>
#include <mutex>
#include <new>

#include "support/folder.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

/// Counts the lines of a file, which `change` is let loose on when the first is mapped.
std::size_t count_lines_while(Runtime& runtime, const std::filesystem::path& path,
                              const std::function<void()>& change) {
  std::once_flag changed;
  const auto map = [&](std::string_view /*line*/, auto& emit) {
    std::call_once(changed, change);
    emit(0, 1);
  };
  return run(runtime, map_reduce<int, std::size_t>(map, std::plus<>{}), file_lines(path)).begin()->value;
}

TEST_CASE("a file that changes while it is read") {
  const Folder folder;
  const std::filesystem::path path = folder.write("lines", std::string(100'000, '\n'));
  Runtime runtime({.workers = 3});
  shrink(runtime);
  SUBCASE("is an error that names it, if it is cut short") {
    CHECK_THROWS_WITH_AS(count_lines_while(runtime, path, [&] { resize_file(path, 50'000); }),
                         doctest::Contains("lines: the file was cut short"), Error);
  }
  SUBCASE("is read to the size that it had, if it grows") {
    CHECK(count_lines_while(runtime, path, [&] { std::ofstream(path, std::ios::app) << "more\n"; }) == 100'000);
  }
  SUBCASE("is read to its end, if it is removed") {
    CHECK(count_lines_while(runtime, path, [&] { remove(path); }) == 100'000);
  }
}

/// A key whose comparisons pass through `answer`, which may throw or lie.
struct Fickle {
  bool operator==(const Fickle& other) const { return equal(number == other.number); }
  bool operator<(const Fickle& other) const { return less(number < other.number); }

  static inline std::function<bool(bool)> equal;
  static inline std::function<bool(bool)> less;

  std::uint32_t number;
};

constexpr std::size_t fickle_items = 6'000;

/// Calls `check(launch)` for each way to group `Fickle` keys. `launch` returns how many pairs the result stands for.
void for_each_fickle_job(const std::function<void(const std::function<std::size_t()>&)>& check) {
  const auto map = [](std::size_t item, auto& emit) { emit({static_cast<std::uint32_t>(item * 7'919 % 2'000)}, 1); };
  const auto size = [](Fickle /*key*/, std::span<const std::size_t> values) { return values.size(); };
  Runtime runtime({.workers = 3});
  shrink(runtime);
  for (const Grouping grouping : {Grouping::automatic, Grouping::hash, Grouping::sort}) {
    CAPTURE(grouping);
    const auto check_job = [&](const auto& job) {
      Fickle::equal = Fickle::less = std::identity{};
      check([&] {
        std::size_t pairs = 0;
        for (const auto& pair : run(runtime, job, indices(fickle_items), {.grouping = grouping, .sorted = true}))
          pairs += pair.value;
        return pairs;
      });
    };
    check_job(map_reduce<Fickle, std::size_t>(map, std::plus<>{}));
    check_job(map_group<Fickle, std::size_t>(map, size));
  }
}

TEST_CASE("an exception from any comparison of keys is rethrown as it is") {
  for_each_fickle_job([](const auto& launch) {
    for (auto* const comparison : {&Fickle::equal, &Fickle::less}) {
      std::atomic<bool> thrown = true;
      for (long first = 0; thrown.exchange(false); first += 1 + first) {
        std::atomic<long> calls_left = first;
        *comparison = [&](bool truth) {
          if (calls_left-- != 0) return truth;
          thrown = true;
          throw std::range_error("fickle");
        };
        try {
          CHECK(launch() == fickle_items);
          CHECK_FALSE(thrown);
        } catch (const std::range_error&) {
          CHECK(thrown);
        }
      }
      *comparison = std::identity{};
    }
  });
}

TEST_CASE("keys whose < is no strict order give an error, or a result that has every pair") {
  for_each_fickle_job([](const auto& launch) {
    std::atomic<std::uint64_t> calls = first_seed();
    const auto lie_once_in = [&](std::uint64_t rarity) {
      return [&calls, rarity](bool truth) { return truth != ((++calls * 0x9E3779B97F4A7C15 >> 40) % rarity == 0); };
    };
    const std::vector<std::function<bool(bool)>> lies{
        [](bool) { return true; }, [](bool) { return false; }, lie_once_in(1),     lie_once_in(2),
        lie_once_in(100),          lie_once_in(3'000),         lie_once_in(30'000)};
    for (const auto& lie : lies) {
      Fickle::less = lie;
      try {
        CHECK(launch() == fickle_items);
      } catch (const Error& error) {
        CHECK(error.what() == doctest::Contains("not a strict order"));
      }
    }
  });
}

struct FaultyAdder {
  using Key = std::size_t;
  using Value = std::size_t;

  static void map(std::size_t item, auto& emit) { emit(item % 500, static_cast<int>(item)); }
  static Value combine(Value a, Value b) { return a + b; }
  static void add(Value& total, int item) { total += item == 4'000 ? throw std::range_error("add") : 1U; }
};

TEST_CASE("an exception from add is rethrown as it is") {
  Runtime runtime;
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    CHECK_THROWS_AS(run(runtime, FaultyAdder{}, indices(5'000), {.grouping = grouping}), std::range_error);
  }
}

[[noreturn]] std::size_t exhaust() { throw std::bad_alloc(); }

TEST_CASE("a std::bad_alloc of the user's own is not taken for the library's") {
  Runtime runtime;
  const auto in_map = map_only<int, int>([](const auto& /*item*/, auto& /*emit*/) { exhaust(); });
  const auto in_reduce = map_group<int, int>([](const auto& /*item*/, auto& emit) { emit(0, 0); },
                                             [](int /*key*/, std::span<const int> /*values*/) { return exhaust(); });
  CHECK_THROWS_AS(run(runtime, in_map, indices(1)), std::bad_alloc);
  CHECK_THROWS_AS(submit(runtime, in_reduce, indices(1)).get(), std::bad_alloc);
  CHECK_THROWS_AS(spawn(runtime, [&] { run(runtime, in_map, indices(1)); }).get(), std::bad_alloc);
  CHECK_THROWS_AS(parallel_for(runtime, 1, [](std::size_t) { exhaust(); }), std::bad_alloc);
}

/// A job whose member number `failing` runs out of memory, once the map stage has passed its pairs on.
struct Exhausting {
  struct Key {
    bool operator==(const Key& other) const { return fail_if(0), number == other.number; }
    bool operator<(const Key& other) const { return fail_if(1), number < other.number; }
    std::size_t number;
  };
  using Value = int;

  static void map(std::size_t index, auto& emit) { emit(Key{index % 20'000}, 1); }
  static Value combine(Value a, Value b) { return fail_if(2), a + b; }
  static std::size_t hash(const Key& key) { return fail_if(3), key.number; }
  static std::size_t partition(const Key& key, std::size_t count) { return fail_if(4), key.number % count; }

  static void fail_if(int member) { member == failing ? void(exhaust()) : void(); }
  static inline int failing = 0;
};

TEST_CASE("a std::bad_alloc from any member of a job, or from a sort's functions, is rethrown as it is") {
  const auto is_plain_bad_alloc = [](const auto& call) {
    try {
      call();
    } catch (const std::exception& error) {
      return typeid(error) == typeid(std::bad_alloc);
    }
    return false;
  };
  Runtime runtime({.workers = 2});
  for (Exhausting::failing = 0; Exhausting::failing < 5; ++Exhausting::failing) {
    CAPTURE(Exhausting::failing);
    const RunOptions options{.grouping = Exhausting::failing == 3 ? Grouping::hash : Grouping::sort, .sorted = true};
    CHECK(is_plain_bad_alloc([&] { run(runtime, Exhausting{}, indices(40'000), options); }));
  }
  Exhausting::failing = 1;
  std::vector<Exhausting::Key> keys(5'000);
  CHECK(is_plain_bad_alloc([&] { sort(runtime, keys); }));
  CHECK(is_plain_bad_alloc([&] { sort_by_key(runtime, keys, [](const auto&) { return exhaust(); }); }));
  CHECK(is_plain_bad_alloc([&] { stable_sort_by_key(runtime, keys, std::identity{}); }));
}

TEST_CASE("an exception from any function of a source is rethrown as it is") {
  Runtime runtime;
  const auto job = map_only<int, int>([](const Chunk& /*chunk*/, auto& /*emit*/) {});
  const auto fail = [](auto /*argument*/) { return exhaust(); };
  const auto endless = [](std::span<char> buffer) { return buffer.size(); };
  CHECK_THROWS_AS(run(runtime, job, chunks(1, [](std::size_t) -> Source { exhaust(); })), std::bad_alloc);
  CHECK_THROWS_AS(run(runtime, job, chunks({Reader("read", fail)})), std::bad_alloc);
  CHECK_THROWS_AS(run(runtime, job, chunks({Reader("split", endless), fail})), std::bad_alloc);
  CHECK_THROWS_AS(Reader("read", fail).peek(1), std::bad_alloc);
}

}  // namespace
}  // namespace octad::test
