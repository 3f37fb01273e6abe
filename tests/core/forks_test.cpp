// Fine-grained work: forks, and waits that run what they wait for.
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>
#include <functional>
#include <memory>
#include <thread>

#include "scheduler/tuning.hpp"
#include "support/gate.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

std::size_t leaves_of_tree(Runtime& runtime, unsigned depth, std::size_t grain) {
  if (depth == 0) return 1;
  const auto subtree = [&](std::size_t) { return leaves_of_tree(runtime, depth - 1, grain); };
  return parallel_reduce(runtime, depth == 2 ? 100 : 3, std::size_t{0}, subtree, std::plus<>{}, {.grain = grain});
}

void recurse_for_ever(Runtime& runtime, const std::function<void()>& leaf, int depth = 60) {
  if (depth == 0) return leaf();
  const auto deeper = [&] { recurse_for_ever(runtime, leaf, depth - 1); };
  sections(runtime, deeper, deeper);
}

TEST_CASE("a recursion visits each leaf once, whatever the grain") {
  for_each_runtime([](Setup& setup) {
    for (const std::size_t grain : {0U, 1U, 2U, 7U}) CHECK(leaves_of_tree(setup.runtime, 6, grain) == 24'300);
  });
}

TEST_CASE("an idle worker reaches any fork, though its owner blocks") {
  Runtime runtime({.workers = 8});
  Gate all(8);
  const std::function<void(int)> split = [&](int depth) {
    if (depth == 0) return all.knock_and_wait();
    sections(
        runtime, [&] { split(depth - 1); }, [&] { split(depth - 1); });
  };
  CHECK_NOTHROW(spawn(runtime, [&] { split(3); }).get());
}

TEST_CASE("a worker that waits for a stolen fork is woken to steal back from the thief") {
  Runtime runtime({.workers = 2});
  Gate stolen;
  Gate both(2);
  const auto meet = [&] { both.knock_and_wait(); };
  const auto thief = [&] {
    stolen.knock();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    sections(runtime, meet, meet);
  };
  const auto owner = [&] { stolen.wait(); };
  CHECK_NOTHROW(spawn(runtime, [&] { sections(runtime, owner, thief); }).get());
}

TEST_CASE("a thief's exception cancels what the owner is doing, and is the one that is thrown") {
  Runtime runtime({.workers = 2});
  const auto endless = [&] { recurse_for_ever(runtime, [] {}); };
  const auto failing = [] { throw std::range_error(""); };
  CHECK_THROWS_AS(spawn(runtime, [&] { sections(runtime, endless, failing); }).get(), std::range_error);
}

TEST_CASE("an owner's exception cancels what a thief is doing, and the tasks that the loop has spawned") {
  Runtime runtime({.workers = 2});
  Gate stolen;
  Handle<void> spawned;
  const auto failing = [&] {
    stolen.wait();
    spawned = spawn(runtime, [&] { recurse_for_ever(runtime, [] {}); });
    throw std::range_error("");
  };
  const auto endless = [&] { recurse_for_ever(runtime, [&] { stolen.knock(); }); };
  const auto task = [&] {
    CHECK_THROWS_AS(sections(runtime, failing, endless), std::range_error);
    CHECK_THROWS_AS(spawned.get(), Cancelled);
    return leaves_of_tree(runtime, 1, 1);
  };
  CHECK(spawn(runtime, task).get() == 3);
}

TEST_CASE("an endless recursion can be cancelled, and ends with its runtime") {
  for (const unsigned workers : {1U, 2U, 16U}) {
    auto runtime = std::make_unique<Runtime>(RuntimeOptions{.workers = workers});
    for (const bool destroys : {false, true}) {
      Gate started;
      auto endless = spawn(*runtime, [&, used = runtime.get()] { recurse_for_ever(*used, [&] { started.knock(); }); });
      started.wait();
      destroys ? runtime.reset() : endless.cancel();
      CHECK_THROWS_AS(endless.get(), Cancelled);
    }
  }
}

TEST_CASE("a worker that has stolen part of a loop leaves it for urgent work, and for its equals") {
  Runtime runtime({.workers = 2});
  Gate both(2);
  const auto endless = spawn(runtime, [&] {
    PerWorker<bool> arrived(runtime);
    parallel_for(runtime, 1ULL << 50, [&](std::size_t) { std::exchange(arrived.get(), true) ? void() : both.knock(); });
  });
  both.wait();
  CHECK(spawn(runtime, [] { return 1; }, {.priority = 1}).get() == 1);
  CHECK(spawn(runtime, [] { return 2; }).get() == 2);
}

TEST_CASE("a free worker takes an urgent fork before an older, ordinary one") {
  Runtime runtime({.workers = 2});
  Gate busy;
  Gate forked;
  Gate urgent_ran;
  const auto blocker = spawn(runtime, [&] { busy.knock(), forked.wait(); });
  busy.wait();
  std::atomic<int> first_stolen = 0;
  const auto note = [&](int which) { first_stolen == 0 ? void(first_stolen = which) : void(); };
  const auto urgent = [&](std::size_t i) {
    i == 0 ? (forked.knock(), urgent_ran.wait()) : (note(2), urgent_ran.knock());
  };
  const auto inner = [&] { parallel_for(runtime, 2, urgent, {.grain = 1, .priority = 3}); };
  spawn(runtime, [&] { sections(runtime, inner, [&] { note(1); }); }).get();
  CHECK(first_stolen == 2);
}

TEST_CASE("a recursion under max_workers uses that many, and no more") {
  Runtime runtime({.workers = 8});
  Gate three(3);
  std::atomic<unsigned> inside = 0;
  std::atomic<bool> crowded = false;
  const std::function<void(std::size_t)> visit = [&](std::size_t depth) {
    if (depth != 0) return parallel_for(runtime, 3, [&](std::size_t) { visit(depth - 1); });
    if (++inside > 3) crowded = true;
    three.knock_and_wait();
    --inside;
  };
  run(runtime, map_only<int, int>([&](std::size_t, auto&) { visit(6); }), indices(1), {.max_workers = 3});
  CHECK_FALSE(crowded);
}

TEST_CASE("forks still work once a worker's deque is full") {
  Runtime runtime({.workers = 2});
  const auto task = [&] {
    std::vector<std::unique_ptr<TaskGroup>> groups(detail::tuning::max_forks + 10);
    for (auto& group : groups) group = std::make_unique<TaskGroup>(runtime);
    return leaves_of_tree(runtime, 4, 1);
  };
  CHECK(spawn(runtime, task).get() == 2'700);
}

TEST_CASE("a waiting worker runs the prerequisites of its task, the most urgent first, and nothing else") {
  Runtime runtime({.workers = 1});
  std::string order;
  const auto append = [&](char letter, const TaskOptions& options) {
    return spawn(
        runtime, [&order, letter] { order += letter; }, options);
  };
  const auto task = [&] {
    const auto unrelated = append('x', {.priority = 9});
    const auto top = append('a', {});
    const auto left = append('c', {.priority = 1, .after = {top}});
    const auto right = append('b', {.priority = 2, .after = {top}});
    append('d', {.after = {left, right}}).get();
  };
  spawn(runtime, task).get();
  CHECK(order == "abcd");
}

TEST_CASE("a long chain can be run by a waiting worker, or cancelled") {
  constexpr int length = 100'000;
  for (const bool cancels : {false, true}) {
    Runtime runtime({.workers = 1});
    int ran = 0;
    const auto task = [&] {
      std::vector<Handle<void>> chain(1);
      for (int i = 0; i < length; ++i) chain.push_back(spawn(runtime, [&] { ++ran; }, {.after = {chain.back()}}));
      if (cancels) chain[1].cancel();
      chain.back().get();
    };
    auto handle = spawn(runtime, task);
    if (cancels) CHECK_THROWS_AS(handle.get(), Cancelled);
    if (!cancels) handle.get();
    CHECK(ran == (cancels ? 0 : length));
  }
}

TEST_CASE("a unit can call another runtime, which can call back") {
  Runtime outer({.workers = 1});
  const auto task = [&] {
    Runtime inner({.workers = 1});
    return parallel_reduce(
        inner, 1, std::size_t{0}, [&](std::size_t) { return leaves_of_tree(outer, 3, 1); }, std::plus<>{});
  };
  CHECK(spawn(outer, task).get() == 900);
}

TEST_CASE("a runtime that is made on a pinned worker sees the CPUs of the outer one") {
  Runtime outer({.pinning = Pinning::cores});
  CHECK(spawn(outer, [] { return Runtime().workers(); }).get() == outer.workers());
}

}  // namespace
}  // namespace octad::test
