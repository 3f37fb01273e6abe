#include <doctest/doctest.h>

#include <atomic>
#include <thread>

#include "support/gate.hpp"
#include "support/pipe.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

enum class Member { none, map, combine, reduce, hash, partition };

struct Mishap {};  // Not a std::exception.

/// Calls `strike` at one call of one member.
struct Struck {
  using Key = std::uint32_t;
  using Value = std::uint32_t;

  void map(std::size_t index, auto& emit) const { emit(pass(Member::map, static_cast<Key>(index % 3'000)), 1); }
  [[nodiscard]] Value combine(Value a, Value b) const { return pass(Member::combine, a + b); }
  [[nodiscard]] std::vector<Value> reduce(Key /*key*/, std::span<const Value> total) const {
    return {pass(Member::reduce, total.front())};
  }
  [[nodiscard]] std::size_t hash(Key key) const { return pass(Member::hash, key); }
  [[nodiscard]] std::size_t partition(Key key, std::size_t partitions) const {
    return pass(Member::partition, key) % partitions;
  }

  [[nodiscard]] Value pass(Member caller, Value value) const {
    if (caller == member && (*calls_left)-- == 0) strike();
    return value;
  }

  Member member = Member::none;
  std::atomic<int>* calls_left = nullptr;
  std::function<void()> strike{};
};

constexpr std::size_t input_size = 12'000;

void for_each_member(const std::function<void(Setup&, Struck&)>& check) {
  for_each_runtime([&](Setup& setup) {
    for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
      for (const Member member : {Member::map, Member::combine, Member::reduce, Member::hash, Member::partition}) {
        CAPTURE(member);
        std::atomic<int> calls_left = static_cast<int>(setup.below(3'000));
        Struck job{member, &calls_left};
        setup.options.grouping = grouping;
        check(setup, job);
      }
    }
    CHECK(run(setup.runtime, Struck{}, indices(input_size)).size() == 3'000);
  });
}

TEST_CASE("an exception from any member stops the job, is rethrown as it is, and leaves the runtime usable") {
  for_each_member([](Setup& setup, Struck& job) {
    job.strike = [] { throw Mishap{}; };  // NOLINT(hicpp-exception-baseclass)
    CHECK_THROWS_AS(run(setup.runtime, job, indices(input_size), setup.options), Mishap);
  });
}

TEST_CASE("a job can be cancelled in any member") {
  for_each_member([](Setup& setup, Struck& job) {
    Gate reached;
    Gate cancelled;
    job.strike = [&] {
      reached.knock();
      cancelled.wait();
    };
    auto handle = submit(setup.runtime, job, indices(input_size), setup.options);
    reached.wait();
    handle.cancel();
    cancelled.knock();
    CHECK_THROWS_AS(handle.get(), Cancelled);
    CHECK(handle.progress() < 1);
  });
}

TEST_CASE("a job that waits for a silent pipe ends when it is cancelled or its runtime is destroyed") {
  const Pipe pipe;
  pipe.write("a line\n");
  Gate reached;
  const auto job = map_only<int, int>([&](std::string_view /*line*/, auto& /*emit*/) { reached.knock(); });
  auto runtime = std::make_unique<Runtime>();
  auto handle = submit(*runtime, job, file_lines(pipe.path()));
  reached.wait();
  SUBCASE("cancelled") { handle.cancel(); }
  SUBCASE("destroyed") { runtime.reset(); }
  CHECK_THROWS_AS(handle.get(), Cancelled);
}

TEST_CASE("a back end that is absent is an error, not a fallback") {
  Runtime runtime;
  CHECK_THROWS_WITH_AS(run(runtime, Struck{}, indices(1), {.backend = Backend::opencl}), doctest::Contains("opencl"),
                       Error);
}

}  // namespace
}  // namespace octad::test
