#include <doctest/doctest.h>

#include <atomic>
#include <thread>

#include "support/gate.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

using namespace std::chrono_literals;

/// Keeps a runtime's only worker busy, so that what is submitted meanwhile is ready at the same time.
class Blocker {
 public:
  explicit Blocker(Runtime& runtime)
      : task_(spawn(runtime, [this] {
          started_.knock();
          released_.wait();
        })) {
    started_.wait();
  }

  void release() { released_.knock(); }

 private:
  Gate started_;
  Gate released_;
  Handle<void> task_;
};

/// The most threads that were inside `visit` at once.
class Crowd {
 public:
  void visit() {
    const unsigned now = ++inside_;
    for (unsigned seen = most_; seen < now && !most_.compare_exchange_weak(seen, now);) {
    }
    std::this_thread::sleep_for(100us);
    --inside_;
  }

  [[nodiscard]] unsigned most() const { return most_; }

 private:
  std::atomic<unsigned> inside_ = 0;
  std::atomic<unsigned> most_ = 0;
};

auto calling(std::function<void(std::size_t)> body) {
  return map_only<int, int>([body = std::move(body)](std::size_t index, auto& /*emit*/) { body(index); });
}

TEST_CASE("tasks start by priority, and equals in order of arrival") {
  Runtime runtime({.workers = 1});
  Blocker blocker(runtime);
  std::string order;
  std::vector<Handle<void>> tasks;
  for (const auto& [name, priority] : {std::pair{'a', 0}, {'b', -5}, {'c', 9}, {'d', 0}, {'e', 9}}) {
    tasks.push_back(spawn(runtime, [&order, letter = name] { order += letter; }, {.priority = priority}));
  }
  blocker.release();
  for (auto& task : tasks) task.get();
  CHECK(order == "ceadb");
}

TEST_CASE("jobs of one priority share a worker") {
  Runtime runtime({.workers = 1});
  Blocker blocker(runtime);
  auto endless = submit(runtime, calling([](std::size_t) { std::this_thread::sleep_for(10us); }), indices(1ULL << 40));
  auto brief = submit(runtime, calling([](std::size_t) {}), indices(1'000));
  blocker.release();
  brief.get();
  CHECK_FALSE(endless.done());
}

TEST_CASE("a task waits for those that it comes after, and is cancelled if one fails") {
  for_each_runtime([](Setup& setup) {
    std::vector<int> values(2);
    auto left = spawn(setup.runtime, [&] { values[0] = 1; });
    auto right = submit(setup.runtime, calling([&](std::size_t) { values[1] = 2; }), indices(1));
    auto sum = spawn(setup.runtime, [&] { return values[0] + values[1]; }, {.priority = 5, .after = {left, right}});
    auto failing = spawn(setup.runtime, [] { throw std::range_error(""); }, {.after = {sum}});
    auto never = spawn(setup.runtime, [&] { values.clear(); }, {.after = {failing}});
    CHECK(sum.get() == 3);
    CHECK_THROWS_AS(never.get(), Cancelled);
    CHECK_THROWS_AS(failing.get(), std::range_error);
    CHECK(values.size() == 2);
  });
}

TEST_CASE("a small input reaches every worker") {
  Runtime runtime({.workers = 8});
  Gate all(8);
  CHECK_NOTHROW(run(runtime, calling([&](std::size_t) { all.knock_and_wait(); }), indices(8)));
}

std::size_t leaves(Runtime& runtime, int depth) {
  if (depth == 0) return 1;
  std::atomic<std::size_t> count = 0;
  const auto deeper = [&](std::size_t) { count += leaves(runtime, depth - 1); };
  if (depth % 3 == 0) run(runtime, calling(deeper), indices(2));
  if (depth % 3 == 1) parallel_for(runtime, 2, deeper);
  if (depth % 3 == 2) spawn(runtime, [&] { parallel_for(runtime, 2, deeper); }).get();
  return count;
}

TEST_CASE("calls nest to any depth, also on one worker") {
  for_each_runtime([](Setup& setup) { CHECK(leaves(setup.runtime, 8) == 256); });
}

TEST_CASE("no more threads run user code than there are workers, however many call") {
  Runtime runtime({.workers = 3});
  Crowd crowd;
  {
    std::vector<std::jthread> callers(8);
    for (auto& caller : callers)
      caller = std::jthread([&] { parallel_for(runtime, 50, [&](std::size_t) { crowd.visit(); }); });
  }
  CHECK(crowd.most() <= 3);
}

TEST_CASE("nested calls share their parent's max_workers") {
  Runtime runtime({.workers = 8});
  Crowd crowd;
  const auto job = calling([&](std::size_t) { parallel_for(runtime, 10, [&](std::size_t) { crowd.visit(); }); });
  CHECK(run(runtime, job, indices(20), {.max_workers = 2}).stats().workers == 2);
  CHECK(crowd.most() <= 2);
}

TEST_CASE("a waiting worker runs no unit of an unrelated call") {
  Runtime runtime({.workers = 1});
  Gate inside;
  Gate submitted;
  bool locked = false;
  auto holder = spawn(runtime, [&] {
    locked = true;
    inside.knock();
    submitted.wait();
    parallel_for(runtime, 100, [](std::size_t) {}, {.grain = 1});
    locked = false;
  });
  inside.wait();
  auto urgent = spawn(runtime, [&] { return locked; }, {.priority = 9});
  submitted.knock();
  CHECK_FALSE(urgent.get());
}

TEST_CASE("dropping a handle cancels the calls nested in its work") {
  Runtime runtime({.workers = 2});
  Gate inside;
  bool cancelled = false;
  {
    const auto task = spawn(runtime, [&] {
      try {
        parallel_for(runtime, 1ULL << 50, [&](std::size_t) { inside.knock(); });
      } catch (const Cancelled&) {
        cancelled = true;
      }
    });
    inside.wait();
  }
  CHECK(cancelled);
}

TEST_CASE("progress is reported while a job runs, and ends at 1") {
  Runtime runtime({.workers = 1});
  Gate reported;
  auto handle =
      submit(runtime, calling([&](std::size_t index) { index == 900 ? reported.wait() : void(); }), indices(1'000));
  // Progress counts whole units, and the one that waits may begin at any index but the first.
  handle.on_progress(1ms, [&](double fraction) { fraction > 0 && fraction < 1 ? reported.knock() : void(); });
  handle.get();
  CHECK(handle.progress() == 1);
}

}  // namespace
}  // namespace octad::test
