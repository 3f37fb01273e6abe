#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <deque>
#include <numeric>
#include <octad/asio.hpp>
#include <thread>

#include "faults/injector.hpp"
#include "faults/sweep.hpp"
#include "support/folder.hpp"
#include "support/gate.hpp"
#include "support/pipe.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

/// Lines in which each of `words` comes `repeats` times.
struct Corpus {
  static constexpr std::size_t words = 200;
  static constexpr std::size_t repeats = 3;

  Corpus() {
    for (std::size_t line = 0; line < words * repeats; ++line) {
      const std::size_t word = line * 7 % words;
      text += std::string(word % 40, 'p') + std::to_string(word) + "\n";
    }
  }

  static bool is_counted_in(const Result<std::string_view, std::size_t>& counts) {
    return counts.size() == words &&
           std::ranges::all_of(counts, [](const auto& pair) { return pair.value == repeats; });
  }

  std::string text;
};

const auto emit_line = [](std::string_view line, auto& emit) { emit(line, std::size_t{1}); };
const auto by_combining = map_reduce<std::string_view, std::size_t>(emit_line, std::plus<>{});
const auto by_grouping = map_group<std::string_view, std::size_t>(
    emit_line, [](std::string_view /*line*/, std::span<const std::size_t> ones) { return ones.size(); });

auto lines_of(const Corpus& corpus) {
  return spared([&] { return text_lines(corpus.text); });
}

auto lines_at(const auto& path) {
  return spared([&] { return file_lines(path); });
}

TEST_CASE("a runtime starts and ends, or says why it cannot") {
  check_under_every_fault([&](Runtime& /*unused*/) {
    Runtime own({.workers = 3});
    Handle<int> task = spawn(own, [] { return 1; });
    task.on_progress(std::chrono::hours(1), [](double) {});  // Starts the handlers' thread.
    return task.get() == 1 && own.info().workers == 3;
  });
}

TEST_CASE("a job in memory survives or names each fault") {
  const Corpus corpus;
  for (const Grouping grouping : {Grouping::automatic, Grouping::hash, Grouping::sort}) {
    CAPTURE(grouping);
    const RunOptions options{.grouping = grouping, .sorted = grouping != Grouping::hash};
    check_under_every_fault(
        [&](Runtime& runtime) { return Corpus::is_counted_in(run(runtime, by_combining, lines_of(corpus), options)); });
    check_under_every_fault([&](Runtime& runtime) {
      return Corpus::is_counted_in(submit(runtime, by_grouping, lines_of(corpus), options).get());
    });
  }
}

TEST_CASE("a stable, traced job in strict emulation survives or names each fault") {
  const Corpus corpus;
  const RunOptions options{.grouping = Grouping::sort, .stable = true, .partitions = 3, .trace = true};
  check_under_every_fault(
      [&](Runtime& runtime) { return Corpus::is_counted_in(run(runtime, by_grouping, lines_of(corpus), options)); },
      {.workers = 2, .local_store = 64 * 1024});
}

TEST_CASE("a job that spills, splits again and leaves its result on disk survives or names each fault") {
  constexpr std::size_t count = 6'000;
  using Wide = std::array<std::size_t, 12>;
  // A quarter of the items share a key.
  const auto job = map_only<std::size_t, Wide>([](std::size_t item, auto& emit) { emit(item % 4 * item, Wide{item}); });
  for (const bool stable : {false, true}) {
    check_under_every_fault(
        [&](Runtime& runtime) {
          const auto result =
              run(runtime, job, indices(count), {.sorted = true, .stable = stable, .memory = 96 * 1024});
          std::size_t total = 0;
          for (const auto& pair : result) total += pair.value.front();
          return total == count * (count - 1) / 2 && result.stats().spilled_bytes > 2 * count * sizeof(Wide);
        },
        {.workers = 2}, 25);
  }
}

TEST_CASE("a job that spills strings and is consumed in pieces survives or names each fault") {
  constexpr std::size_t count = 3'000;
  const std::string text(100, 'x');
  const auto job = map_only<std::size_t, std::string_view>(
      [&text](std::size_t item, auto& emit) { emit(item * 7 % count, std::string_view(text).substr(item % 50)); });
  check_under_every_fault(
      [&](Runtime& runtime) {
        std::size_t next = 0;
        const auto consume = [&](const auto& piece) {
          for (const auto& [key, value] : piece) next += std::size_t{key == next && text.ends_with(value)};
        };
        consume(run(runtime, job, indices(count), {.sorted = true, .memory = 96 * 1024}, consume));
        return next == count;
      },
      {.workers = 2}, 25);
}

TEST_CASE("chained jobs whose results own memory survive or name each fault") {
  const std::vector<int> numbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9};
  const auto boxing = map_group<int, int>(
      [](int number, auto& emit) { emit(number, number); },
      [](int key, std::span<const int> /*values*/) { return spared([key] { return std::make_unique<int>(key); }); });
  const auto unboxing = map_only<int, int>([](const auto& pair, auto& emit) { emit(pair.key, *pair.value); });
  check_under_every_fault([&](Runtime& runtime) {
    const auto result = run(runtime, unboxing, run(runtime, boxing, numbers));
    return result.size() == 10 && std::ranges::all_of(result, [](const auto& pair) { return pair.key == pair.value; });
  });
}

/// Counts lines, and swallows whatever `emit` and `out` throw.
struct Careless {
  using Key = std::string_view;
  using Value = std::size_t;
  using Output = std::size_t;

  static void swallowing(auto call) noexcept {
    try {
      call();
    } catch (...) {
      return;
    }
  }

  static void map(std::string_view line, auto& emit) {
    swallowing([&] { emit(line, 1); });
  }
  static Value combine(Value a, Value b) { return a + b; }
  static void add(Value& total, int count) { total += static_cast<Value>(count); }
  static void reduce(Key /*key*/, std::span<const Value> total, auto& out) {
    swallowing([&] { out(total.front()); });
  }
};

TEST_CASE("a job that swallows exceptions cannot hide a fault") {
  const Corpus corpus;
  check_under_every_fault(
      [&](Runtime& runtime) { return Corpus::is_counted_in(run(runtime, Careless{}, lines_of(corpus))); });
  const std::string only_line(100, 'x');  // If copying this key fails, the table stays empty.
  check_under_every_fault([&](Runtime& runtime) {
    return run(runtime, Careless{}, spared([&] { return text_lines(only_line); })).size() == 1;
  });
}

TEST_CASE("a job that reads a file survives or names each fault") {
  const Corpus corpus;
  const Folder folder;
  const std::filesystem::path path = folder.write("words", corpus.text);
  check_under_every_fault(
      [&](Runtime& runtime) { return Corpus::is_counted_in(run(runtime, by_combining, lines_at(path))); });
}

TEST_CASE("a reader survives or names each fault") {
  const Folder folder;
  const std::string text(100, 'x');
  const std::filesystem::path path = folder.write("short", text);
  check_under_every_fault([&](Runtime& /*unused*/) { return Reader(path).peek(1'000) == text; });
}

TEST_CASE("a job that waits for a pipe survives or names each fault") {
  const Corpus corpus;
  check_under_every_fault([&](Runtime& runtime) {
    Pipe pipe;
    auto handle = submit(runtime, by_combining, lines_at(pipe.path()));
    std::this_thread::sleep_for(std::chrono::microseconds(300));  // Most often, it has begun to wait by now.
    pipe.write(corpus.text);
    pipe.close();
    return Corpus::is_counted_in(handle.get());
  });
}

TEST_CASE("no fault keeps a job on a silent pipe from being cancelled") {
  check_under_every_fault([&](Runtime& runtime) {
    const Pipe pipe;
    auto handle = submit(runtime, by_combining, lines_at(pipe.path()));
    handle.on_progress(std::chrono::milliseconds(1), [](double) {});
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    handle.cancel();
    try {
      handle.get();
    } catch (const Cancelled&) {
      return true;
    }
    return false;
  });
}

TEST_CASE("a completion handler is called whatever the fault") {
  const std::vector<std::string_view> lines{"a", "b", "a"};
  check_under_every_fault([&](Runtime& runtime) {
    Gate completed;
    std::exception_ptr failure;
    std::size_t keys = 0;
    async_run(runtime, by_combining, lines, {}, [&](std::exception_ptr error, const auto& result) {
      failure = std::move(error);
      keys = result.size();
      completed.knock();
    });
    completed.wait();
    if (failure) std::rethrow_exception(failure);
    return keys == 2;
  });
}

TEST_CASE("tasks that wait for each other survive or name each fault") {
  const auto diamond = [](Runtime& runtime) {
    std::atomic<int> ran = 0;
    const auto after = [&](const auto&... earlier) {
      return spawn(
          runtime, [&ran] { return ++ran; }, spared([&] { return TaskOptions{.after = {earlier...}}; }));
    };
    const Handle<int> top = after();
    const Handle<int> left = after(top);
    const Handle<int> right = after(top);
    const Handle<int> dropped = after(left, right);
    return after(left, right).get() >= 4;
  };
  check_under_every_fault([&](Runtime& runtime) { return spawn(runtime, [&] { return diamond(runtime); }).get(); },
                          {.workers = 1});
}

TEST_CASE("groups and continuations survive or name each fault") {
  const auto tasks = [](Runtime& runtime) {
    std::atomic<int> ran = 0;
    TaskGroup group(runtime);
    for (int i = 0; i < 20; ++i)
      group.run([&, large = std::array<int, 20>{1}] { group.run([&ran, one = large[0]] { ran += one; }); });
    group.wait();
    return then(runtime, std::plus<>{}, spawn(runtime, [&] { return ran.load(); }), spawn(runtime, [] { return 1; }))
               .get() == 21;
  };
  check_under_every_fault(
      [&](Runtime& runtime) { return tasks(runtime) && spawn(runtime, [&] { return tasks(runtime); }).get(); },
      {.workers = 3});
}

TEST_CASE("forks and groups of small functions allocate nothing, stolen or not") {
  Runtime runtime({.workers = 8});
  const std::function<int(int)> leaves = [&](int depth) {
    if (depth == 0) return 1;
    std::array<int, 3> counts{};
    TaskGroup group(runtime);
    group.run([&] { counts[0] = leaves(depth - 1); });
    const auto term = [&](std::size_t) { return leaves(depth - 1); };
    sections(
        runtime, [&] { counts[1] = parallel_reduce(runtime, 6, 0, term, std::plus<>{}); }, [&] { counts[2] = 1; });
    group.wait();
    return counts[0] + counts[1] * counts[2];
  };
  const Injection counting({}, UINT64_MAX);
  int total = 0;
  sections(runtime, [&] { total = leaves(7); });
  const std::uint64_t allocations = Injection::calls();
  CHECK(allocations == 0);
  CHECK(total == 823'543);
}

TEST_CASE("scans, pipelines and stable sorts survive or name each fault") {
  std::vector<std::size_t> numbers(20'000);
  const auto algorithms = [&](Runtime& runtime) {
    std::ranges::fill(numbers, 1);
    exclusive_scan(runtime, numbers, numbers, 0, std::plus<>{});
    stable_sort(runtime, numbers, [](std::size_t a, std::size_t b) { return a > b; });
    stable_sort_by_key(runtime, numbers, [](std::size_t number) { return double(number); });
    std::size_t next = 0;
    std::size_t last = 0;
    ordered_pipeline(
        runtime, 4, [&] { return next < 100 ? std::optional(next++) : std::nullopt; },
        [&](std::size_t index) { return numbers[index]; }, [&](std::size_t number) { last = number; });
    return last == 99;
  };
  check_under_every_fault(algorithms, {.workers = 3});
}

TEST_CASE("loops survive or name each fault") {
  const std::vector<int> ones(20'000, 1);
  std::vector<int> copy(ones.size());
  const auto loops = [&](Runtime& runtime) {
    std::ranges::fill(copy, 0);
    transform_blocks(runtime, ones, copy, [](auto in, auto out) { std::ranges::copy(in, out.begin()); });
    return parallel_reduce(
               runtime, copy.size(), 0, [&](std::size_t i) { return copy[i]; }, std::plus<>{}) == 20'000;
  };
  check_under_every_fault(loops, {.workers = 5, .local_store = 64 * 1024});
}

template <class Range>
void check_sort_under_every_fault(auto less) {
  Range ordered(3'000);
  std::iota(ordered.begin(), ordered.end(), 0);
  Range shuffled = ordered;
  std::shuffle(shuffled.begin(), shuffled.end(), std::mt19937_64(first_seed()));
  check_under_every_fault(
      [&](Runtime& runtime) {
        Range numbers = spared([&] { return shuffled; });
        try {
          sort(runtime, numbers, less, {.max_workers = 2});
        } catch (const Error&) {
          std::ranges::sort(numbers);
          if (numbers == ordered) throw;
          return false;
        }
        return numbers == ordered;
      },
      {.workers = 3});
}

TEST_CASE("a sort survives or names each fault, and loses no element") {
  check_sort_under_every_fault<std::vector<std::int64_t>>(std::less<>{});
  check_sort_under_every_fault<std::vector<double>>(std::less<>{});
  check_sort_under_every_fault<std::deque<int>>([](int a, int b) { return a < b; });
}

}  // namespace
}  // namespace octad::test
