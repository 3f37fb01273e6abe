#include "graph/devices.hpp"

#include <doctest/doctest.h>

#include "graph/kernel.hpp"
#include "graph/random_graphs.hpp"
#include "jit/dialect.hpp"
#include "jit/nvrtc.hpp"
#include "runtime/engine.hpp"
#include "support/setups.hpp"

#if __has_include(<simulator.hpp>)
#include <simulator.hpp>
#endif

namespace octad::test {
namespace {

using doctest::Contains;
using namespace stream;

// clang-format off
OCTAD_FILTER(Forgetful,
  typedef short In;
  typedef short Out;
  OCTAD_PARAMETERS(OCTAD_ARRAY(short) table;)
  OCTAD_RATES(.pop = 1, .push = 1)

  OCTAD_WORK() { push(this->table[0]); }
);
// clang-format on

detail::graph::FlatGraph flattened(const Graph<std::uint32_t>& graph) {
  return detail::graph::FlatGraph(shape_of_graph(graph));
}

TEST_CASE("random graphs agree with the interpreter on every device, under chosen and given mappings" *
          doctest::skip(has_no_device())) {
  Runtime runtime({.workers = 2});
  engine_of(runtime).tuning().device_batch_bytes = 4096;
  for (const Backend backend : device_backends(runtime)) {
    for (std::uint64_t round = 0; round < 10; ++round) {
      CAPTURE(first_seed() + round);
      RandomGraphs graphs(first_seed() + round, false);
      const auto [graph, interpreter] = graphs.next(1500);
      const auto some = [&](std::size_t most) { return static_cast<unsigned>(round % 2 * graphs.from(1, most)); };
      const Mapping wanted{some(5), some(9), some(3), some(2)};
      Runner runner(runtime, graph, {backend, wanted});
      graphs.check(runner, interpreter, 6000);
      CHECK((wanted.compute_threads == 0 || runner.mapping().compute_threads == wanted.compute_threads));
      CHECK(runner.mapping().memory_threads >= std::max(wanted.memory_threads, 1U));
    }
  }
}

TEST_CASE("a block runs many rounds, of items of any size, with no race" * doctest::skip(has_no_device())) {
  Runtime runtime({.workers = 1});
  for (const Backend backend : device_backends(runtime)) {
    const auto widen = modelled(Widen{{{0.5, 3}}});
    const auto [graph, interpreter] =
        modelled_split_join({}, {1, 1}, std::vector{widen, widen | modelled(Round{}) | modelled(Narrow{}) | widen});
    Runner runner(runtime, graph, {backend, {2, 3, 2, 1}});
    RandomGraphs(first_seed(), false).check(runner, interpreter, 600);
  }
}

#if __has_include(<simulator.hpp>)
TEST_CASE("whichever call of the device fails, it is an error, and the runner can be restarted") {
  Runtime runtime({.workers = 1});
  engine_of(runtime).tuning().device_batch_bytes = 1024;
  const std::vector<std::uint32_t> input(700, 9);
  const auto expected = Runner(runtime, mixer(2, 3, 1)).push(input);
  Runner runner(runtime, mixer(2, 3, 1), {Backend::cuda, {1, 1, 2, 8}});
  std::uint64_t failures = 0;
  for (std::uint64_t call = 1, calls = call; call <= calls; ++call) {
    simulator::restart({.failing_call = call});
    try {
      runner.push(input);
    } catch (const Error&) {
      ++failures;
    }
    runner.restart();
    simulator::restart({.seed = call});
    CHECK(runner.push(input) == expected);
    calls = simulator::counts().calls;
    runner.restart();
  }
  CHECK(failures > 20);
}
#endif

TEST_CASE("what a device cannot run is an error that says why") {
  Runtime runtime({.workers = 1});
  for (const Backend backend : {Backend::cuda, Backend::opencl}) {
    if (std::ranges::count(device_backends(runtime), backend) == 0) {
      CHECK_THROWS_WITH_AS(Runner(runtime, mixer(1, 1, 1), {backend}), Contains("cannot run on"), Error);
      continue;
    }
    CHECK_THROWS_WITH_AS(Runner(runtime, Remember{1, 1, 1}, {backend}), Contains("Remember has state"), Error);
    CHECK_THROWS_WITH_AS(Runner(runtime, mixer(1, 1, 1 << 21), {backend}), Contains("bytes of shared memory"), Error);
    CHECK_THROWS_WITH_AS(Runner(runtime, mixer(1, 1, 1), {backend, {1U << 31}}), Contains("do not fit a block"), Error);
    CHECK_THROWS_WITH_AS(Runner(runtime, Forgetful{}, {backend}), Contains("OCTAD_SIDE_DATA"), Error);
    CHECK_THROWS_WITH_AS(Runner(runtime, Forgetful{}, {.backend = backend, .checked = true}), Contains("CPU"), Error);
  }
}

TEST_CASE("the chosen mapping keeps within any limits that one execution fits") {
  RandomGraphs graphs(first_seed(), false);
  for (int round = 0; round < 100; ++round) {
    const auto flat = flattened(graphs.next(1000).graph);
    const detail::BlockLimits limits{static_cast<unsigned>(graphs.from(2, graphs.from(2, 1024))),
                                     graphs.from(8000, 99'000), true};
    const detail::graph::Block block(flat, limits, {});
    CHECK(block.threads() <= limits.threads);
    CHECK(detail::graph::SharedArrays(flat, block.layout, block.mapping.executions).bytes <= limits.shared_bytes);
  }
}

TEST_CASE("NVRTC compiles the kernels of random graphs" * doctest::skip(!detail::Nvrtc::available())) {
  RandomGraphs graphs(first_seed(), false);
  for (const int architecture : {75, 80, 90}) {
    const auto flat = flattened(pipeline(Narrow{}, Widen{}, Round{}, graphs.next(1000).graph));
    const detail::graph::Kernel kernel({flat, {1024, 48 << 10, true}, {}});
    CHECK(detail::Nvrtc(architecture).compile(detail::as_cuda(kernel.source), "")->binary().starts_with("\177ELF"));
  }
}

}  // namespace
}  // namespace octad::test
