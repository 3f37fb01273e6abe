#include <doctest/doctest.h>

#include <atomic>
#include <octad/tasks.hpp>
#include <thread>

#include "graph/random_graphs.hpp"
#include "support/instruction_sets.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

using doctest::Contains;
using namespace stream;
using Word = std::uint32_t;

// Unruly keeps to its rates unless its first item is from 1 to 5. Each of those values breaks them in a different way.
OCTAD_FILTER(
    Unruly, typedef uint In; typedef uint Out; OCTAD_RATES(.pop = 2, .peek = 3, .push = 1)

        OCTAD_WORK() {
          const uint fault = pop();
          if (fault == 1) pop();
          if (fault == 1) pop();
          if (fault == 2) push(peek(2));
          if (fault == 3) push(peek(-1));
          if (fault == 4) push(0);
          if (fault != 5) push(0);
        });

OCTAD_FILTER(
    Probe, typedef uint In; typedef uint Out; OCTAD_PARAMETERS(void (*seen)(uint);) OCTAD_RATES(.pop = 1, .push = 1)

        OCTAD_WORK() {
          this->seen(peek(0));
          push(pop());
        });

OCTAD_FILTER(
    Delay, typedef uint In; typedef uint Out; OCTAD_RATES(.pop = 1, .push = 1) OCTAD_STATE(uint last;)

        OCTAD_WORK() {
          push(state.last);
          state.last = pop();
        });
// clang-format on

std::vector<Word> counting(std::size_t count) {
  std::vector<Word> items(count);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

TEST_CASE("random graphs agree with the interpreter, however their input is cut") {
  std::uint64_t seed = first_seed();
  for (const unsigned workers : {1U, 2U, 5U, 32U}) {
    for (const std::size_t local_store : {0UL, 64UL << 10}) {
      Runtime runtime({.workers = workers, .local_store = local_store});
      for (int round = 0; round < 24; ++round) {
        CAPTURE(++seed);
        RandomGraphs graphs(seed, round % 2 == 1);
        const auto [graph, interpreter] = graphs.next(8000);
        Runner runner(runtime, graph,
                      {.mapping = {.steady_states = unsigned(graphs.from(0, 2))}, .checked = round % 12 < 2});
        graphs.check(runner, interpreter, 4000);
        runner.restart();
        graphs.check(runner, interpreter, 300);
      }
    }
  }
}

TEST_CASE("items of every size pass through the lanes, with every instruction set") {
  Runtime runtime({.workers = 2});
  const auto check = [&]<class Item>(Item) {
    const auto same = modelled_identity<Item>();
    const auto [graph, interpreter] = modelled_split_join({3, 6}, {1, 2}, std::vector{same, same});
    Runner runner(runtime, graph, {.mapping = {.steady_states = 3}});
    RandomGraphs(first_seed(), false).check(runner, interpreter, 2000);
  };
  for_each_instruction_set([&] {
    check(std::uint8_t{});
    check(std::uint16_t{});
    check(double{});
    RandomGraphs graphs(first_seed(), false);
    const auto [graph, interpreter] = graphs.next(2000);
    Runner runner(runtime, graph);
    graphs.check(runner, interpreter, 10'000);
  });
}

TEST_CASE("the schedule is the least that balances, and the start-up the least that fills the windows") {
  const Schedule schedule = pipeline(mixer(1, 1, 3), mixer(2, 7, 1), Remember{4, 6, 5}).schedule();
  REQUIRE(schedule.filters.size() == 3);
  CHECK(schedule.filters[2].name == "Remember");
  CHECK(schedule.pop == 8);
  CHECK(schedule.push == 15);
  CHECK(schedule.start_up_pop == 3);
  for (std::size_t at = 0; const auto& [start_up, steady] : {std::pair(3U, 8U), {2, 12}, {0, 3}}) {
    CHECK(schedule.filters[at].start_up == start_up);
    CHECK(schedule.filters[at++].steady == steady);
  }
}

TEST_CASE("a long pipeline needs only two buffers, and a duplicate none") {
  const std::vector<Graph<Word>> many(50, mixer(100, 100, 100));
  CHECK(pipeline(many).schedule().buffer_bytes == 2 * 400);
  CHECK(split_join(duplicate, round_robin(), many).schedule().buffer_bytes == 51 * 400);
}

TEST_CASE("rates that cannot balance are an error that names the filters") {
  const auto through_bytes = pipeline(Narrow{}, Widen{}, Round{}, mixer(3, 3, 2));
  const auto graph =
      pipeline(Remember{1, 1, 7}, split_join(duplicate, round_robin(), identity<Word>(), Unruly{}, through_bytes));
  CHECK_THROWS_WITH_AS((void)graph.schedule(),
                       "the rates of a split-join cannot balance: for each round of the splitter, branch 1 (identity) "
                       "fills 1 round of the joiner, but branch 2 (Unruly) fills 1/2 round",
                       Error);
  Runtime runtime({.workers = 1});
  const auto inner = split_join(duplicate, round_robin(), mixer(1, 1, 1), Remember{1, 1, 1});
  CHECK_THROWS_WITH_AS(
      Runner(runtime, split_join(round_robin(), round_robin(), inner, through_bytes)),
      Contains("(Mix, Remember) fills 2 rounds of the joiner, but branch 2 (Narrow, Widen, Round, Mix)"), Error);
}

TEST_CASE("impossible rates, weights and sizes are errors") {
  const auto same = identity<Word>();
  CHECK_THROWS_WITH_AS(Graph(Remember{0, 1, 1}), Contains("Remember pops 0 items"), Error);
  CHECK_THROWS_WITH_AS(Graph(Remember{1, 0, 1}), Contains("peeks at 0 items"), Error);
  CHECK_THROWS_WITH_AS(Graph(Remember{1, 1, -2}), Contains("pushes -2 items"), Error);
  CHECK_THROWS_WITH_AS(Graph(Remember{3, 2, 1}), Contains("cannot peek at only 2"), Error);
  CHECK_THROWS_WITH_AS(split_join(round_robin({1, 2, 3}), round_robin(), same, same), Contains("3 weights for 2"),
                       Error);
  CHECK_THROWS_WITH_AS(split_join(duplicate, round_robin({1, 0}), same, same), Contains("not 0"), Error);
  CHECK_THROWS_WITH_AS(split_join(duplicate, round_robin(), std::vector<Graph<Word>>()), Contains("needs a branch"),
                       Error);
  const std::vector<Graph<Word>> coprime(12, Remember{101, 101, 103});
  CHECK_THROWS_WITH_AS((void)pipeline(coprime).schedule(), Contains("moves more than"), Error);

  Runtime strict({.workers = 1, .local_store = 64 << 10});
  CHECK_THROWS_WITH_AS(Runner(strict, Remember{9000, 9000, 1}), Contains("local store"), Error);
  CHECK_THROWS_WITH_AS(Runner(strict, same, {.mapping = {.steady_states = 1U << 31}}), Contains("too many"), Error);
  CHECK_THROWS_WITH_AS(Runner(strict, same, {.backend = Backend::all}), Contains("one back end"), Error);
}

TEST_CASE("a body that breaks its rates is caught in the first steady state, or anywhere if that is asked for") {
  Runtime runtime({.workers = 2});
  Runner runner(runtime, Unruly{});
  Runner careful(runtime, Unruly{}, {.checked = true});
  for (Word fault = 1;
       const char* const message : {"Unruly pops more than its 2 items", "peek(2) after popping 1 of its window of 3",
                                    "peek(-1)", "pushes more than its 1 item", "pushes only 0"}) {
    std::vector<Word> input(1001);
    input[998] = fault++;
    CHECK_THROWS_WITH_AS(runner.push(std::span(input).last(3)), Contains(message), Error);
    CHECK_THROWS_WITH_AS(runner.push(input), Contains("must be restarted"), Error);
    CHECK_THROWS_WITH_AS(careful.push(input), Contains(message), Error);
    runner.restart();
    careful.restart();
  }
  CHECK(runner.push(std::vector<Word>(5)).size() == 2);
}

TEST_CASE("an output that is too short or overlaps the input is refused, and nothing is lost") {
  Runtime runtime({.workers = 1});
  Runner runner(runtime, identity<Word>());
  std::vector<Word> items = counting(10);
  const std::span all(items);
  CHECK_THROWS_WITH_AS(runner.push(all.first(6), all.last(4)), Contains("gives 6 items"), Error);
  CHECK_THROWS_WITH_AS(runner.push(all.first(6), all.last(6)), Contains("overlaps"), Error);
  CHECK(runner.push(all.first(4), all.last(5)) == 4);
  CHECK(items == std::vector<Word>{0, 1, 2, 3, 4, 0, 1, 2, 3, 9});
}

TEST_CASE("graphs nest thousands deep") {
  Graph<Word> graph = mixer(1, 2, 1);
  for (int depth = 0; depth < 2000; ++depth) graph = split_join(round_robin(), round_robin(), graph);
  Runtime runtime({.workers = 1});
  CHECK(Runner(runtime, graph, {.mapping = {.steady_states = 2}}).push(counting(99)) ==
        Runner(runtime, mixer(1, 2, 1)).push(counting(99)));
}

// An item of the first pass waits for an item of the second, so the test ends only if two workers run them at once.
TEST_CASE("passes run side by side, also before and after a filter with state") {
  static std::atomic<int> arrived;
  const Probe meet{[](Word item) {
    if (item != 1 && item != 9) return;
    for (++arrived; arrived < 2;) std::this_thread::yield();
  }};
  Runtime runtime({.workers = 2});
  for (const Graph<Word>& graph : {Graph(meet), pipeline(meet, Delay{}), pipeline(Delay{}, meet)}) {
    arrived = 0;
    CHECK(Runner(runtime, graph, {.mapping = {.steady_states = 1}}).push(counting(16)).size() == 16);
  }
}

TEST_CASE("a graph runs inside a task, and is cancelled with it") {
  static std::atomic<bool> started;
  Runtime runtime({.workers = 2});
  Runner runner(runtime, pipeline(Probe{[](Word) { started = true; }}, Remember{1, 1, 1}));
  const std::vector<Word> input = counting(100'000);
  auto task = spawn(runtime, [&] {
    for (;;) runner.push(input);
  });
  while (!started) std::this_thread::yield();
  task.cancel();
  CHECK_THROWS_AS(task.get(), Cancelled);
  runner.restart();
  CHECK(runner.push(input) == Runner(runtime, Remember{1, 1, 1}).push(input));
}

}  // namespace
}  // namespace octad::test
