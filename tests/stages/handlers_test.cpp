// Completion handlers and progress reports that wait for the library.
#include <doctest/doctest.h>

#include <atomic>
#include <mutex>
#include <octad/asio.hpp>
#include <optional>
#include <thread>

#include "support/gate.hpp"
#include "support/pipe.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

const auto count_items = map_reduce<int, int>([](const auto&, auto& emit) { emit(0, 1); }, std::plus<>{});

Reader reader_of(const Pipe& idle) { return {"an idle pipe", idle.descriptor()}; }

void as_handler(Runtime& runtime, const std::function<void()>& action) {
  async_run(runtime, count_items, indices(1), {}, [action](const std::exception_ptr&, const auto&) { action(); });
}

/// Runs `action` as a completion handler, or as a progress report, and waits for it.
void in_callback(Runtime& runtime, bool as_report, const std::function<void()>& action) {
  const Pipe idle;
  const auto finished = std::make_shared<Gate>();
  const auto started = std::make_shared<Gate>();
  const auto once = [=, first = std::make_shared<bool>(true)](auto...) {
    if (std::exchange(*first, false)) started->wait(), action(), finished->knock();
  };
  auto watched = submit(runtime, count_items, chunks({reader_of(idle)}));
  as_report ? watched.on_progress(std::chrono::milliseconds(1), once) : as_handler(runtime, once);
  started->knock();
  finished->wait();
}

TEST_CASE("a callback can run a job on a file, drop a job that waits for a pipe, and destroy the runtime") {
  for (const bool as_report : {false, true}) {
    const Pipe idle;
    std::optional<Runtime> runtime(RuntimeOptions{.workers = 2});
    auto dropped = submit(*runtime, count_items, chunks({reader_of(idle)}));
    auto kept = submit(*runtime, count_items, chunks({reader_of(idle)}));
    in_callback(*runtime, as_report, [&] {
      CHECK(run(*runtime, count_items, file_lines("/proc/self/status")).size() == 1);
      dropped = {};
      runtime.reset();
    });
    CHECK_THROWS_AS(kept.get(), Cancelled);
  }
}

TEST_CASE("handlers never overlap, unless one is waiting, which may be for another") {
  constexpr unsigned count = 4;
  Gate all_started(count);
  Gate all_ended(count);
  std::atomic<int> inside = 0;
  Runtime runtime({.workers = 2});
  const auto alone = [&] {
    CHECK(++inside == 1);
    std::this_thread::sleep_for(std::chrono::microseconds(200));
    --inside;
  };
  const auto opener = spawn(runtime, [&] { all_started.wait(); });
  for (unsigned i = 0; i < count; ++i) {
    as_handler(runtime, [&] {
      alone();
      all_started.knock();
      spawn(runtime, [] {}, {.after = {opener}}).get();
      alone();
      all_ended.knock();
    });
  }
  all_ended.wait();
}

TEST_CASE("a handler can wait while it holds a lock that the next handler wants") {
  std::mutex shared;
  Gate second_started;
  Gate both_ended(2);
  Runtime runtime({.workers = 2});
  std::atomic<bool> first = true;
  const auto handler = [&] {
    const bool is_first = first.exchange(false);
    if (!is_first) second_started.knock();
    const std::lock_guard lock(shared);
    if (is_first) spawn(runtime, [&] { second_started.wait(); }).get();
    both_ended.knock();
  };
  as_handler(runtime, handler);
  as_handler(runtime, handler);
  CHECK_NOTHROW(both_ended.wait());
}

TEST_CASE("a peek at a stalled pipe can be cancelled") {
  const Pipe idle;
  Runtime runtime({.workers = 1});
  Gate started;
  auto task = spawn(runtime, [&] { return started.knock(), reader_of(idle).peek(1).size(); });
  started.wait();
  task.cancel();
  CHECK_THROWS_AS(task.get(), Cancelled);
}

}  // namespace
}  // namespace octad::test
