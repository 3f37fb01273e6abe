#include <doctest/doctest.h>

#include <array>
#include <atomic>
#include <memory>
#include <numeric>
#include <optional>
#include <thread>

#include "support/gate.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

/// Calls `check` outside the runtime, where a group is shared from the start, and inside a task, where it is not.
void outside_and_inside(Runtime& runtime, const std::function<void()>& check) {
  check();
  spawn(runtime, check).get();
}

long group_fibonacci(Runtime& runtime, int n) {
  if (n < 2) return n;
  std::array<long, 2> parts{};
  TaskGroup group(runtime);
  group.run([&] { parts[0] = group_fibonacci(runtime, n - 1); });
  group.run([&] { parts[1] = group_fibonacci(runtime, n - 2); });
  group.wait();
  return parts[0] + parts[1];
}

void add_branches(TaskGroup& group, std::atomic<int>& leaves, int depth) {
  if (depth == 0) return void(++leaves);
  for (int i = 0; i < 3; ++i) group.run([&group, &leaves, depth] { add_branches(group, leaves, depth - 1); });
}

TEST_CASE("groups nest, and wait for what their own functions add") {
  for_each_runtime([](Setup& setup) {
    outside_and_inside(setup.runtime, [&] {
      CHECK(group_fibonacci(setup.runtime, 18) == 2'584);
      TaskGroup group(setup.runtime);
      std::atomic<int> leaves = 0;
      add_branches(group, leaves, 7);
      group.wait();
      CHECK(leaves == 2'187);
    });
  });
}

TEST_CASE("a group that has failed or been cancelled drops its functions, and can be used again") {
  for_each_runtime([](Setup& setup) {
    outside_and_inside(setup.runtime, [&] {
      const auto token = std::make_shared<int>(0);
      TaskGroup group(setup.runtime);
      for (int i = 0; i < 100; ++i) group.run([token] { throw std::range_error(""); });
      CHECK_THROWS_AS(group.wait(), std::range_error);
      group.cancel();
      group.run([token] { *token = 1; });
      CHECK_THROWS_AS(group.wait(), Cancelled);
      CHECK(token.use_count() == 1);
      group.run(
          [token, large = std::array<int, 50>{2}, owned = std::make_unique<int>(3)] { *token += large[0] + *owned; });
      group.wait();
      CHECK(*token == 5);
    });
  });
}

TEST_CASE("a group's functions reach idle workers before it is waited for") {
  Runtime runtime({.workers = 4});
  outside_and_inside(runtime, [&] {
    Gate all(4);
    TaskGroup group(runtime);
    for (int i = 0; i < 3; ++i) group.run([&] { all.knock_and_wait(); });
    all.knock_and_wait();
    CHECK_NOTHROW(group.wait());
  });
}

TEST_CASE("destroying a group cancels the work nested in it, and drops what has not started") {
  Runtime runtime({.workers = 2});
  outside_and_inside(runtime, [&] {
    const auto token = std::make_shared<int>(0);
    Gate started;
    {
      TaskGroup group(runtime);
      group.run([&] { parallel_for(runtime, 1ULL << 50, [&](std::size_t) { started.knock(); }); });
      started.wait();
      group.run([token] {});
      TaskGroup untouched(runtime);
      untouched.run([token] {});
    }
    CHECK(token.use_count() == 1);
  });
}

TEST_CASE("groups can be waited for and destroyed in any order, on any thread, and after their unit has ended") {
  for_each_runtime([](Setup& setup) {
    std::atomic<int> ran = 0;
    std::array<std::unique_ptr<TaskGroup>, 8> groups;
    const auto make_two = [&](std::size_t pair) {
      for (auto& group : std::span(groups).subspan(2 * pair, 2)) {
        group = std::make_unique<TaskGroup>(setup.runtime);
        group->run([&] { ++ran; });
      }
      const auto finish_first = [&] { std::exchange(groups[2 * pair], nullptr)->wait(); };
      if (pair == 1) finish_first();
      if (pair == 2) sections(setup.runtime, finish_first, [] {});
      if (pair == 3 && setup.runtime.workers() > 1) std::thread(finish_first).join();
    };
    spawn(setup.runtime, [&] { parallel_for(setup.runtime, 4, make_two); }).get();
    for (const auto& group : groups) group ? group->wait() : void();
    CHECK(ran == 8);
  });
}

TEST_CASE("a group is cancelled with the task that made it, and with its runtime") {
  std::optional<Runtime> runtime(RuntimeOptions{.workers = 2});
  Gate made;
  Gate cancelled;
  auto task = spawn(*runtime, [&] {
    TaskGroup group(*runtime);
    made.knock();
    cancelled.wait();
    for (int round = 0; round < 2; ++round) {
      group.run([] { FAIL("a cancelled group ran a function"); });
      CHECK_THROWS_AS(group.wait(), Cancelled);
    }
  });
  made.wait();
  task.cancel();
  cancelled.knock();
  CHECK_THROWS_AS(task.get(), Cancelled);

  TaskGroup group(*runtime);
  runtime.reset();
  group.run([] { FAIL("a group outlived its runtime, and ran a function"); });
  CHECK_THROWS_AS(group.wait(), Cancelled);
}

TEST_CASE("then passes on values, of jobs too, and nothing for void") {
  for_each_runtime([](Setup& setup) {
    Runtime& runtime = setup.runtime;
    outside_and_inside(runtime, [&] {
      const auto count = map_reduce<int, int>([](std::size_t, auto& emit) { emit(0, 1); }, std::plus<>{});
      const auto add = [](std::unique_ptr<int> a, const Result<int, int>& b) { return *a + (*b.begin()).value; };
      CHECK(then(runtime, add, spawn(runtime, [] { return std::make_unique<int>(2); }), spawn(runtime, [] {}),
                 submit(runtime, count, indices(40)))
                .get() == 42);
    });
  });
}

TEST_CASE("then has the error of a source, and cancels the others") {
  Runtime runtime({.workers = 2});
  const auto endless = [&] { parallel_for(runtime, 1ULL << 50, [](std::size_t) {}); };
  const auto failing = [] { throw std::range_error(""); };
  CHECK_THROWS_AS(then(
                      runtime, [] {}, spawn(runtime, failing), spawn(runtime, endless))
                      .get(),
                  std::range_error);
  auto cause = spawn(runtime, failing);
  auto effect = spawn(runtime, [] {}, {.after = {cause}});
  while (!effect.done()) std::this_thread::yield();
  CHECK_THROWS_AS(then(
                      runtime, [] {}, std::move(effect), std::move(cause))
                      .get(),
                  std::range_error);
  auto spent = spawn(runtime, [] { return 1; });
  spent.get();
  CHECK_THROWS_AS(std::ignore = then(
                      runtime, [](int) {}, std::move(spent)),
                  Error);
}

TEST_CASE("dropping the end of a long chain of continuations cancels its start, and waits for it") {
  Runtime runtime({.workers = 2});
  Gate started;
  bool ended = false;
  auto chain = spawn(runtime, [&] {
    CHECK_THROWS_AS(parallel_for(runtime, 1ULL << 50, [&](std::size_t) { started.knock(); }), Cancelled);
    ended = true;
    return 0;
  });
  started.wait();
  for (int i = 0; i < 100'000; ++i)
    chain = then(
        runtime, [](int n) { return n + 1; }, std::move(chain));
  chain = {};
  CHECK(ended);
}

TEST_CASE("a task's function may be large or over-aligned, and its handle may outlive the runtime") {
  struct alignas(256) Aligned {
    std::array<char, 3'000> bytes{'a'};
  };
  Handle<bool> task;
  {
    Runtime runtime({.workers = 1});
    task = spawn(runtime, [held = Aligned()] { return std::bit_cast<std::uintptr_t>(&held) % 256 == 0; });
    spawn(runtime, [] {}, {.after = {task}}).get();
  }
  CHECK(task.get());
}

TEST_CASE("each worker has a value of its own, which only units can reach") {
  for_each_runtime([](Setup& setup) {
    PerWorker<std::size_t> counts(setup.runtime, [] { return std::size_t{1}; });
    CHECK(counts.begin() == counts.end());
    parallel_for(setup.runtime, 20'000, [&](std::size_t) { ++counts.get(); });
    const auto made = static_cast<std::size_t>(std::ranges::distance(std::as_const(counts)));
    CHECK(made <= setup.runtime.workers());
    CHECK(std::accumulate(counts.begin(), counts.end(), std::size_t{0}) == 20'000 + made);
    CHECK_THROWS_AS(counts.get(), Error);
  });
}

}  // namespace
}  // namespace octad::test
