// Tests of a job's streams that need the simulator's controls and counters. jobs_test.cu compiles their kernels.
#include <cuda_runtime.h>
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <octad/cuda.cuh>
#include <simulator.hpp>
#include <sstream>

#include "device/jobs.hpp"
#include "device/launch_size.hpp"
#include "device/setups.hpp"
#include "runtime/engine.hpp"
#include "support/model.hpp"
#include "support/pipe.hpp"

namespace octad::test {
namespace {

using detail::MiB;

std::vector<std::uint32_t> counting(std::size_t size) {
  std::vector<std::uint32_t> items(size);
  std::iota(items.begin(), items.end(), 0);
  return items;
}

/// Runs `Sums`, checks the result against the CPU's, and returns the statistics.
Stats checked_sums(Runtime& runtime, const std::vector<std::uint32_t>& items, RunOptions options) {
  options.sorted = true;
  const auto result = run(runtime, with_cuda(Sums{}), items, options);
  CHECK((pairs_of(result) == pairs_of(run(runtime, Sums{}, items, {.sorted = true}))));
  return result.stats();
}

TEST_CASE("the next batch's copy is queued before the last one's kernel has finished") {
  simulator::restart({});
  Runtime runtime({.streams = 1});
  shrink_for_devices(runtime);
  engine_of(runtime).tuning().device_launch_time = std::chrono::hours(1);
  const std::vector<std::uint32_t> items(50'000, 1);  // There is one key, so the arena never fills.
  const Stats stats = checked_sums(runtime, items, {.backend = Backend::cuda});
  const simulator::Counts counts = simulator::counts();
  CHECK(counts.copies_queued_during_kernels >= 8);
  // Four launches clear the table, map the last batch, and list and pack the result. The first batches may take two
  // each.
  CHECK(counts.copies_queued_during_kernels + 7 >= counts.launches[0]);
  CHECK(stats.backend == Backend::cuda);
}

TEST_CASE("input and keys that are larger than the device's memory pass through it") {
  simulator::restart({.device_bytes = MiB});
  Runtime runtime({.streams = 1});
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    CHECK(checked_sums(runtime, counting(300'000), {.grouping = grouping, .backend = Backend::cuda}).groups > 200'000);
  }
}

TEST_CASE("every chosen device takes part, and no other") {
  simulator::restart({.devices = 3, .device_bytes = 8 * MiB});
  Runtime runtime({.devices = {0, 2}, .streams = 1});
  shrink_for_devices(runtime);
  checked_sums(runtime, counting(50'000), {.backend = Backend::cuda});
  const auto launches = simulator::counts().launches;
  CHECK((launches[0] != 0 && launches[1] == 0 && launches[2] != 0));

  Runtime other({.devices = {3}});
  CHECK_THROWS_WITH(checked_sums(other, {}, {.backend = Backend::cuda}),
                    "cannot run on cuda: there is no device 3 among 3");
}

TEST_CASE("workers and streams share the units of one job") {
  simulator::restart({});
  Runtime runtime({.workers = 1});
  shrink_for_devices(runtime);
  CHECK(checked_sums(runtime, counting(100'000), {.backend = Backend::all}).backend == Backend::all);
}

TEST_CASE("a trace shows a stream's units on a thread of its own") {
  simulator::restart({});
  Runtime runtime({.workers = 1, .streams = 1});
  std::ostringstream json;
  run(runtime, with_cuda(Sums{}), counting(1000), {.grouping = Grouping::sort, .backend = Backend::cuda, .trace = true})
      .trace()
      .write(json);
  const auto trace = nlohmann::json::parse(json.str());
  std::vector<std::string> on_stream;
  for (const auto& event : trace.at("traceEvents")) {
    if (event.at("ph") == "X" && event.at("tid") == 2) on_stream.push_back(event.at("name"));
  }
  on_stream.erase(std::ranges::unique(on_stream).begin(), on_stream.end());
  CHECK(on_stream == std::vector<std::string>{"map", "partition", "reduce"});
}

TEST_CASE("automatic starts a device only for a job that is long, and slow to map") {
  simulator::restart({});
  Runtime runtime({.workers = 1});
  shrink_for_devices(runtime);
  detail::Tuning& tuning = engine_of(runtime).tuning();
  const auto backend_with = [&](detail::Duration start_time, double gain) {
    tuning.device_start_time = start_time;
    tuning.device_gain = gain;
    return checked_sums(runtime, counting(100'000), {}).backend;
  };
  CHECK(backend_with(std::chrono::hours(1), 0) == Backend::cpu);
  CHECK(backend_with({}, 1e12) == Backend::cpu);
  CHECK(simulator::counts().calls == 0);
  CHECK(backend_with({}, 0) == Backend::all);
}

TEST_CASE("with no driver, only a job that asks for cuda fails") {
  simulator::restart({.devices = 0});
  Runtime runtime;
  CHECK_THROWS_WITH_AS(checked_sums(runtime, {}, {.backend = Backend::cuda}), doctest::Contains("no NVIDIA driver"),
                       Error);
  CHECK(checked_sums(runtime, counting(1000), {.backend = Backend::all}).backend == Backend::cpu);
}

TEST_CASE("a device for which no kernel was built is left out, unless the job asks for cuda") {
  simulator::restart({.has_kernels = false});
  Runtime runtime;
  engine_of(runtime).tuning().device_start_time = {};
  engine_of(runtime).tuning().device_gain = 0;
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    for (const Backend backend : {Backend::automatic, Backend::all})
      CHECK(checked_sums(runtime, counting(100'000), {.grouping = grouping, .backend = backend}).backend ==
            Backend::cpu);
  }
  CHECK_THROWS_WITH_AS(checked_sums(runtime, counting(9), {.backend = Backend::cuda}),
                       doctest::Contains("no kernel image"), Error);
}

TEST_CASE("an error that other code has left on the thread does not fail a sort") {
  simulator::restart({});
  Runtime runtime({.workers = 1});
  parallel_for(runtime, 1, [&](std::size_t) {
    REQUIRE(cudaSetDevice(7) != cudaSuccess);
    checked_sums(runtime, counting(1000), {.grouping = Grouping::sort, .backend = Backend::cuda});
  });
}

TEST_CASE("the first map launch is one block, and later ones fill the device") {
  simulator::restart({.multiprocessors = 16});
  Runtime runtime({.streams = 1});
  engine_of(runtime).tuning().device_launch_time = std::chrono::hours(1);
  checked_sums(runtime, std::vector<std::uint32_t>(100'000, 1), {.backend = Backend::cuda});
  const std::vector<unsigned> grids = simulator::counts().grids;
  CHECK(grids.at(1) == 1);  // The one before it clears the table.
  CHECK(*std::max_element(grids.begin() + 1, grids.end() - 2) == 16 * simulator::Settings{}.resident_blocks);
}

TEST_CASE("launches of slow items grow until they fill the device, and no further") {
  using namespace std::chrono_literals;
  constexpr std::size_t threads = 132 * 1024;
  for (const detail::Duration item_time : std::array<detail::Duration, 3>{10us, 100ms, 60s}) {
    detail::LaunchSize size(32, 4ms);
    for (int launch = 0; launch < 12; ++launch) {
      const detail::Duration took = item_time * static_cast<long>(detail::divide_up(size.items(), threads));
      CHECK(took <= 2 * std::max<detail::Duration>(4ms, 4 * item_time));
      size.observe(size.items(), took);
    }
    CHECK(size.items() >= threads);
  }
}

TEST_CASE("a job without kernels is refused by cuda, and left to the CPU by all") {
  simulator::restart({});
  Runtime runtime;
  CHECK_THROWS_WITH_AS(run(runtime, Sums{}, counting(9), {.backend = Backend::cuda}),
                       doctest::Contains("no CUDA kernels"), Error);
  CHECK(run(runtime, Sums{}, counting(9), {.backend = Backend::all}).stats().backend == Backend::cpu);
}

TEST_CASE("whichever call fails, the job is right or an Error, nothing leaks, and the CPU goes on") {
  const std::vector<std::uint32_t> items = counting(1100);
  for (const Backend backend : {Backend::cuda, Backend::all}) {
    const Grouping grouping = backend == Backend::cuda ? Grouping::sort : Grouping::hash;
    std::uint64_t errors = 0;
    for (std::uint64_t call = 1; call == 1 || simulator::counts().calls >= call - 1; ++call) {
      CAPTURE(call);
      simulator::restart({.seed = call, .failing_call = call});
      {
        Runtime runtime({.workers = 1, .streams = 1});
        shrink_for_devices(runtime);
        try {
          checked_sums(runtime, items, {.grouping = grouping, .backend = backend});
        } catch (const Error& error) {
          CHECK(error.what() == doctest::Contains("a simulated failure"));
          ++errors;
        }
        checked_sums(runtime, items, {.backend = Backend::cpu});
      }
      REQUIRE(simulator::counts().live_objects == 0);
    }
    CHECK(errors > 20);
  }
}

TEST_CASE("a device that is too small is an error that says so") {
  simulator::restart({.device_bytes = 16 * detail::KiB});
  Runtime runtime;
  CHECK_THROWS_WITH_AS(checked_sums(runtime, counting(9), {.backend = Backend::cuda}),
                       doctest::Contains("out of memory"), Error);
  CHECK(checked_sums(runtime, counting(9), {.backend = Backend::all}).backend == Backend::cpu);
}

TEST_CASE("a job can be cancelled while its streams wait for a pipe, with kernels queued") {
  simulator::restart({});
  {
    Runtime runtime({.streams = 2});
    shrink_for_devices(runtime);
    const Pipe pipe;
    pipe.write(std::string(40'000, '\1'));
    const auto whole_items = [](std::string_view bytes) { return bytes.size() / 4 * 4; };
    auto job = submit(runtime, with_cuda(Sums{}), chunks({Reader("pipe", pipe.descriptor()), whole_items}),
                      {.backend = Backend::cuda});
    while (simulator::counts().launches[0] == 0) std::this_thread::yield();
    job.cancel();
    CHECK_THROWS_AS(job.get(), Cancelled);
    checked_sums(runtime, counting(1000), {.backend = Backend::cuda});
  }
  CHECK(simulator::counts().live_objects == 0);
}

TEST_CASE("jobs share a device, also from inside each other") {
  simulator::restart({});
  Runtime runtime({.workers = 2});
  shrink_for_devices(runtime);
  const std::vector<std::uint32_t> items = counting(5000);
  const auto expected = pairs_of(run(runtime, Sums{}, items, {.sorted = true}));
  std::atomic<int> right = 0;
  parallel_for(runtime, 6, [&](std::size_t) {
    right += pairs_of(run(runtime, with_cuda(Sums{}), items, {.sorted = true, .backend = Backend::cuda})) == expected;
  });
  CHECK(right == 6);
}

}  // namespace
}  // namespace octad::test
