// These tests run on every OpenCL device that the machine has.
#include "opencl/jobs.hpp"

#include <doctest/doctest.h>

#include <bit>
#include <nlohmann/json.hpp>
#include <numeric>
#include <octad/opencl.hpp>
#include <sstream>

#include "device/setups.hpp"
#include "opencl/checks.hpp"
#include "opencl/opencl_device.hpp"
#include "runtime/engine.hpp"
#include "support/folder.hpp"
#include "support/model.hpp"

namespace octad::test::portable {
namespace {

constexpr RunOptions on_opencl{.sorted = true, .backend = Backend::opencl};

void on_each_setup(const std::function<void(Setup&)>& check) { for_each_device_setup(check, Backend::opencl); }

std::vector<std::uint32_t> counting(std::size_t size) {
  std::vector<std::uint32_t> all(size);
  std::iota(all.begin(), all.end(), 0);
  return all;
}

TEST_CASE("OpenCL sums integers as the serial model does") {
  on_each_setup([](Setup& setup) { check_sums(setup, 6000); });
}

TEST_CASE("OpenCL counts strings of any length") {
  on_each_setup([](Setup& setup) { check_fields(setup, 1500); });
}

TEST_CASE("OpenCL finds the lines that the CPU finds") {
  on_each_setup([](Setup& setup) { check_lines(setup, 500); });
}

TEST_CASE("OpenCL combines large values under compound keys") {
  on_each_setup([](Setup& setup) { check_spans(setup, 2000); });
}

TEST_CASE("OpenCL keeps every value of a job without combine, and in a stable job their order") {
  on_each_setup([](Setup& setup) {
    setup.options.stable = setup.below(2) == 0;
    check_lists(setup, 600);
  });
}

TEST_CASE("OpenCL has the job's parameters and side data, and converts its input") {
  on_each_setup([](Setup& setup) { check_weights(setup, 2000); });
}

TEST_CASE("a full device gives the CPU's answers") { for_each_full_device(check_crowded, Backend::opencl); }

TEST_CASE("every configuration gives the same answer") {
  for (const OpenClOptions& options : {OpenClOptions{false, 3, 1}, OpenClOptions{true, 4}}) {
    on_each_setup([&](Setup& setup) {
      setup.options.stable = setup.below(3) == 0;
      check_sums(setup, 6000, options);
    });
  }
}

TEST_CASE("on OpenCL too, the zeros are one key, and the NaNs another") {
  Runtime runtime;
  const auto bits = [&](const auto& job, const RunOptions& options) {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> all;
    for (const auto& [key, count] : run(runtime, job, counting(600), options))
      all.emplace_back(std::bit_cast<std::uint32_t>(key), count);
    return all;
  };
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    CHECK((bits(with_opencl(Quotients{}), {grouping, true, false, Backend::opencl}) ==
           bits(Quotients{}, {.sorted = true})));
  }
}

TEST_CASE("a key outside the range is the same error on OpenCL") {
  Runtime runtime;
  const std::vector<int> keys{3, -5};
  const std::vector<std::uint8_t> weights{1};
  CHECK_THROWS_WITH_AS(run(runtime, with_opencl(Weights(keys, weights)), indices(10), on_opencl),
                       "the key -5 is outside the job's key_range of 100", Error);
}

TEST_CASE("a full table drains and goes on, and the device does the grouping") {
  Runtime runtime({.streams = 1});
  shrink_for_devices(runtime);
  const std::vector<std::uint32_t> items = counting(50'000);
  const auto result =
      run(runtime, with_opencl(Sums{{}, 1}), items, {.sorted = true, .backend = Backend::opencl, .trace = true});
  CHECK((pairs_of(result) == pairs_of(run(runtime, Sums{{}, 1}, items, {.sorted = true}))));
  CHECK(result.stats().backend == Backend::opencl);

  std::ostringstream trace;
  result.trace().write(trace);
  const auto is_drain = [&](const auto& event) {
    return event["name"] == "reduce" && event["tid"] >= runtime.workers();
  };
  CHECK(std::ranges::count_if(nlohmann::json::parse(trace.str()).at("traceEvents"), is_drain) > 20);
}

TEST_CASE("automatic never picks the host's own CPU") {
  Runtime runtime;
  engine_of(runtime).tuning().device_start_time = {};
  engine_of(runtime).tuning().device_gain = 0;
  detail::DeviceSet& set = engine_of(runtime).devices(Backend::opencl);
  for (const auto& memory : set.accelerators()) CHECK_FALSE(memory->device().is_host_cpu());
  if (std::ranges::all_of(set.devices(), [](const auto& memory) { return memory->device().is_host_cpu(); }))
    CHECK(run(runtime, with_opencl(Sums{}), counting(2'000'000)).stats().backend == Backend::cpu);
}

TEST_CASE("a precompiled binary runs its own job, and no other") {
  Runtime runtime({.devices = {0}});
  auto& device = static_cast<detail::OpenClDevice&>(engine_of(runtime).devices(Backend::opencl).devices()[0]->device());
  const Folder folder;
  const std::string binary = device.build(opencl_source(Sums{}, {.unroll = 2}))->binary();
  const OpenClOptions options{.binary = folder.write("sums", binary)};
  for (const Grouping grouping : {Grouping::hash, Grouping::sort}) {
    Setup setup{runtime, {.grouping = grouping, .sorted = true, .backend = Backend::opencl}, std::mt19937_64(5)};
    for (int round = 0; round < 5; ++round) check_sums(setup, 6000, options);
  }

  const auto check_refused = [&](const auto& job, const std::filesystem::path& path, const char* why) {
    CHECK_THROWS_WITH_AS(run(runtime, with_opencl(job, {.binary = path}), indices(9), on_opencl),
                         doctest::Contains(why), Error);
  };
  check_refused(Quotients{}, options.binary, "sums: it was compiled for another job");
  check_refused(Sums{}, folder.path() / "missing", "missing: No such file");
  check_refused(Sums{}, folder.write("empty", ""), "empty: it is empty");
  check_refused(Sums{}, folder.write("prose", "This is no binary at all."), "prose: OpenCL cannot load it");
}

// NOLINTBEGIN(modernize-*): it is C, or ought to be.
// clang-format off
OCTAD_PORTABLE_JOB(Parity,
  typedef uint Item; typedef uint Key; typedef ulong Value;
  OCTAD_MAP(Item item) { emit(item % 2, item); }
  OCTAD_COMBINE(Value a, Value b) { return a + b; }
);
OCTAD_PORTABLE_JOB(NotC,
  typedef ulong Item; typedef ulong Key; typedef ulong Value;
  OCTAD_MAP(Item item) { emit(item, static_cast<Value>(1)); }
);
OCTAD_PORTABLE_JOB(UnnamedArray,
  typedef ulong Item; typedef ulong Key; typedef ulong Value;
  OCTAD_PARAMETERS(OCTAD_ARRAY(ulong) values;)
  OCTAD_MAP(Item item) { emit(item, this->values[0]); }
);
OCTAD_PORTABLE_JOB(HiddenString,
  typedef Bytes Item; typedef ulong Key;
  typedef struct { Bytes text; } Line;
  typedef OCTAD_PAIR(Line, int) Value;
  OCTAD_MAP(Item item) { const Value value = {{item}, 1}; emit(1, value); }
);
OCTAD_PORTABLE_JOB(StringParameter,
  typedef ulong Item; typedef Bytes Key; typedef ulong Value;
  OCTAD_PARAMETERS(Key name;)
  OCTAD_MAP(Item item) { emit(this->name, item); }
);
// clang-format on
// NOLINTEND(modernize-*)

// A binary is known by its map kernel's name, which is a checksum of the job and of the kernels' version.
TEST_CASE("a binary that was precompiled with release 0.1.0 is still accepted") {
  CHECK(opencl_source(Parity{}).starts_with("#define MAP_KERNEL map_3650165439\n"));
}

TEST_CASE("a job that OpenCL cannot run is an error that says why, and the runtime goes on") {
  Runtime runtime;
  const auto check_refused = [&](const auto& job, const auto& input, const char* why) {
    CHECK_THROWS_WITH_AS(run(runtime, job, input, on_opencl), doctest::Contains(why), Error);
  };
  check_refused(with_opencl(NotC{}), indices(9), "static_cast");  // This text comes from the compiler's log.
  check_refused(with_opencl(UnnamedArray{}), indices(9), "side_data_must_be_laid_out_as_on_the_host");
  check_refused(with_opencl(HiddenString{}), text_lines("a"), "Value has Bytes in a struct");
  check_refused(with_opencl(StringParameter{}), indices(9), "Bytes among its parameters");
  check_refused(Sums{}, indices(9), "no OpenCL kernels");
  check_refused(with_opencl(Sums{}, {.unroll = 17}), indices(9), "at most 16");
  check_refused(with_opencl(Sums{}, {.compute_units = 1 << 20}), indices(9), "compute units");
  CHECK(run(runtime, with_opencl(NotC{}), indices(9), {.backend = Backend::all}).stats().backend == Backend::cpu);
  CHECK(run(runtime, with_opencl(Sums{}), indices(9), on_opencl).size() == 7);
}

TEST_CASE("jobs share a device from many threads, and can be cancelled on it") {
  Runtime runtime({.workers = 4});
  const std::vector<std::uint32_t> items = counting(20'000);
  const auto expected = pairs_of(run(runtime, Sums{{}, 7}, items, {.sorted = true}));
  auto endless = submit(runtime, with_opencl(Sums{}), indices(std::size_t{1} << 50), {.backend = Backend::opencl});
  std::atomic<int> right = 0;
  parallel_for(runtime, 12, [&](std::size_t /*job*/) {
    right += pairs_of(run(runtime, with_opencl(Sums{{}, 7}), items, on_opencl)) == expected;
  });
  CHECK(right == 12);
  endless.cancel();
  CHECK_THROWS_AS(endless.get(), Cancelled);
}

}  // namespace
}  // namespace octad::test::portable
