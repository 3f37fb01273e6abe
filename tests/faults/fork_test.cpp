#include <doctest/doctest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <memory>
#include <octad/octad.hpp>

#include "support/gate.hpp"

namespace octad::test {
namespace {

/// Whether `check` holds in a forked child. One that hangs is ended by an alarm.
bool holds_in_child(const std::function<bool()>& check) {
  const pid_t child = fork();
  if (child == 0) {
    alarm(30);
    [&]() noexcept { _exit(check() ? 0 : 1); }();
  }
  int status = -1;
  return child > 0 && waitpid(child, &status, 0) == child && status == 0;
}

bool blames_fork(const std::function<void()>& use) {
  try {
    use();
  } catch (const Error& error) {
    return std::string_view(error.what()).find("fork") != std::string_view::npos;
  }
  return false;
}

/// A runtime with a task in flight and a control thread. Its threads are at rest, since a sanitizer's allocator
/// cannot be forked while it is in use.
struct Busy {
  Busy() {
    task.on_progress(std::chrono::hours(1), [](double) {});
    started.wait();
    usleep(50'000);
  }
  Busy(const Busy&) = delete;
  Busy& operator=(const Busy&) = delete;
  ~Busy() { released.knock(); }

  Gate started;
  Gate released;
  std::unique_ptr<Runtime> runtime = std::make_unique<Runtime>(RuntimeOptions{.workers = 2});
  Handle<int> task = spawn(*runtime, [this] {
    started.knock();
    released.wait();
    return 7;
  });
};

TEST_CASE_FIXTURE(Busy, "a runtime refuses work in a forked child, and goes on in the parent") {
  const auto job = map_only<int, int>([](std::size_t /*index*/, auto& /*emit*/) {});
  std::vector numbers{3, 1, 2};
  CHECK(holds_in_child([&] { return blames_fork([&] { run(*runtime, job, indices(9)); }); }));
  CHECK(holds_in_child([&] { return blames_fork([&] { spawn(*runtime, [] {}).get(); }); }));
  CHECK(holds_in_child([&] { return blames_fork([&] { parallel_for(*runtime, 9, [](std::size_t) {}); }); }));
  CHECK(holds_in_child([&] { return blames_fork([&] { sort(*runtime, numbers); }); }));
  CHECK(holds_in_child([&] { return blames_fork([&] { std::ignore = runtime->info(); }); }));
  released.knock();
  CHECK(task.get() == 7);
}

TEST_CASE_FIXTURE(Busy, "a handle does not wait in a forked child") {
  CHECK(holds_in_child([&] { return task.done() && blames_fork([&] { task.get(); }); }));
  CHECK(holds_in_child([&] { return blames_fork([&] { task.on_progress({}, [](double) {}); }); }));
}

TEST_CASE_FIXTURE(Busy, "a forked child can destroy what it inherited") {
  CHECK(holds_in_child([&] {
    task.cancel();
    task = {};
    runtime.reset();
    return true;
  }));
}

// ThreadSanitizer allows no new thread in such a child.
#ifdef __has_feature
#if __has_feature(thread_sanitizer)
#define OCTAD_THREAD_SANITIZER
#endif
#endif
#if !defined(OCTAD_THREAD_SANITIZER) && !defined(__SANITIZE_THREAD__)
TEST_CASE_FIXTURE(Busy, "a forked child can make a runtime of its own") {
  CHECK(holds_in_child([] {
    Runtime own({.workers = 2});
    return spawn(own, [] { return true; }).get();
  }));
}
#endif

}  // namespace
}  // namespace octad::test
