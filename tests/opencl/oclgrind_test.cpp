// Small cases for Oclgrind, which prints each race and bad access that it finds. CTest looks for those reports.
#include <doctest/doctest.h>

#include <octad/opencl.hpp>

#include "device/setups.hpp"
#include "opencl/checks.hpp"
#include "opencl/jobs.hpp"
#include "runtime/engine.hpp"

namespace octad::test::portable {
namespace {

TEST_CASE("each kernel is clean") {
  Runtime runtime({.workers = 2});
  shrink_for_devices(runtime);
  engine_of(runtime).tuning().device_batch_bytes = 2 * detail::KiB;
  engine_of(runtime).tuning().device_arena_bytes = 8 * detail::KiB;
  for (std::uint64_t seed = first_seed(); seed < first_seed() + 3; ++seed) {
    CAPTURE(seed);
    const RunOptions options{.grouping = seed % 3 == 1 ? Grouping::sort : Grouping::hash,
                             .sorted = true,
                             .stable = seed % 3 == 2,
                             .backend = Backend::opencl};
    Setup setup{runtime, options, std::mt19937_64(seed)};
    check_sums(setup, 500, {.local_memory = true, .unroll = 4});
    check_fields(setup, 150, {.local_memory = true});
    check_lines(setup, 40, {.local_memory = false});
    check_spans(setup, 200);
    check_lists(setup, 100);
    check_weights(setup, 200);
  }
}

// CTest expects Oclgrind to report this case, which shows that its reports would be noticed.
TEST_CASE("a read beyond an array" * doctest::skip()) {
  Runtime runtime;
  const std::vector<int> keys{1};
  const std::vector<std::uint8_t> weights{1};
  Weights job(keys, weights);
  job.weight_count = 60'000;
  CHECK(run(runtime, with_opencl(job), std::vector{59'999U}, {.backend = Backend::opencl}).size() == 1);
}

}  // namespace
}  // namespace octad::test::portable
