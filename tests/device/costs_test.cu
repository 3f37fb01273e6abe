// What jobs cost on a device, by the simulator's counts.
#include <cuda_runtime.h>
#include <doctest/doctest.h>

#include <numeric>
#include <octad/cuda.cuh>
#include <simulator.hpp>

#include "device/jobs.hpp"
#include "device/user_memory.hpp"
#include "runtime/engine.hpp"
#include "support/model.hpp"

namespace octad::test {
namespace {

using detail::MiB;
using Row = Pair<std::uint64_t, std::uint64_t>;

constexpr RunOptions on_cuda{.backend = Backend::cuda};
constexpr int h100_multiprocessors = 132;

/// A simulated device whose launches are as long as they can be, whatever the simulator's speed.
struct Rig {
  explicit Rig(simulator::Settings settings = {.multiprocessors = 2}, unsigned streams = 4)
      : runtime((settings.seed = first_seed(), simulator::restart(settings), RuntimeOptions{.streams = streams})) {
    engine_of(runtime).tuning().device_launch_time = std::chrono::hours(1);
  }

  /// Runs the job, checks it against the CPU, and returns the counts so far.
  simulator::Counts counts_of(const auto& job, const auto& input, const auto& same_on_host) {
    auto pairs = pairs_of(run(runtime, with_cuda(job), input, on_cuda));
    std::ranges::sort(pairs);
    CHECK((pairs == pairs_of(run(runtime, job, same_on_host, {.sorted = true}))));
    return simulator::counts();
  }
  simulator::Counts counts_of(const auto& job, const auto& input) { return counts_of(job, input, input); }

  Runtime runtime;
};

std::vector<Row> rows_of(std::size_t count, std::size_t keys) {
  std::vector<Row> rows(count);
  for (std::size_t row = 0; row < count; ++row) rows[row] = {detail::hash_word(row, 1) % keys * 77, row};
  return rows;
}

using RowSums = Declared<native::sum, std::uint64_t>;

struct UndeclaredSums {
  using Key = std::uint64_t;
  using Value = std::uint64_t;
  OCTAD_FN static void map(const Row& row, auto& emit) { emit(row.key, row.value); }
  OCTAD_FN static Value combine(Value a, Value b) { return a + b; }
};

struct Bytes {
  using Key = std::uint32_t;
  using Value = std::uint64_t;
  OCTAD_FN static void map(std::size_t index, auto& emit) {
    emit(static_cast<Key>(detail::hash_word(index, 1) % 768), 1);
  }
  static constexpr auto combine = native::sum;
  static std::size_t key_range() { return 768; }
};

TEST_CASE("input on the device is not copied, and neither is a result that feeds the next job") {
  Rig rig;
  const std::vector<Row> rows = rows_of(50'000, 9'000);
  const UserMemory<Row> resident(rows);
  const simulator::Counts before = simulator::counts();
  const auto first = run_on_device(rig.runtime, with_cuda(RowSums{}), device_range(resident, resident.stream()));
  const auto second = run_on_device(rig.runtime, with_cuda(RowSums{.modulus = 10}), first);
  const simulator::Counts after = simulator::counts();
  CHECK(after.bytes_in == before.bytes_in);
  CHECK(after.bytes_out <= after.launches[0] * sizeof(detail::DeviceStatus));
  CHECK(first.size() > 8'000);
  CHECK((pairs_of(run(rig.runtime, with_cuda(RowSums{}), second, {.sorted = true})) ==
         pairs_of(run(rig.runtime, RowSums{.modulus = 10}, rows, {.sorted = true}))));
}

TEST_CASE("indices are not sent") { CHECK(Rig().counts_of(Bytes{}, indices(50'000)).bytes_in == 0); }

TEST_CASE("kept input and side data are sent once, and again when they are kept no longer") {
  Rig rig;
  std::vector<Row> rows = rows_of(20'000, 100);
  const std::vector<int> keys(30'000, 7);
  const std::vector<std::uint8_t> weights{1};
  auto kept_rows = keep_on_devices(rig.runtime, rows);
  const auto kept_keys = keep_on_devices(rig.runtime, keys);
  for (std::size_t round = 0; round < 3; ++round) {
    rig.counts_of(RowSums{}, std::span(rows).subspan(100 * round));
    rig.counts_of(Weights{keys, weights}, indices(1'000));
  }
  const std::uint64_t sent = simulator::counts().bytes_in;
  CHECK(sent == rows.size() * sizeof(Row) + keys.size() * sizeof(int) + 3);
  kept_rows.reset();
  rows[5].value += 1;
  CHECK(rig.counts_of(RowSums{}, rows).bytes_in == sent + rows.size() * sizeof(Row));
}

TEST_CASE("pinned input is not staged") {
  Rig rig;
  const std::vector<Row> rows = rows_of(50'000, 100);
  const UserMemory<Row> pinned(rows, Space::pinned);
  const simulator::Counts counts = rig.counts_of(RowSums{}, std::span(pinned.data(), pinned.size()));
  CHECK(counts.bytes_in == rows.size() * sizeof(Row));
  CHECK(counts.pinned_bytes < counts.bytes_in + 64 * detail::KiB);
}

TEST_CASE("a declared sum compares and swaps only to insert a key, never sleeps, and acquires nothing") {
  const simulator::Counts counts = Rig().counts_of(RowSums{}, rows_of(100'000, 3));
  const std::uint64_t blocks = std::accumulate(counts.grids.begin(), counts.grids.end(), std::uint64_t{0});
  CHECK(counts.operations.compare_and_swaps <= 3 * detail::block_threads * blocks / 4);
  CHECK(counts.operations.compare_and_swaps < 100'000 / 10);
  CHECK(counts.operations.sleeps == 0);
  const simulator::Counts many = Rig().counts_of(RowSums{}, rows_of(100'000, 20'000));
  CHECK(many.operations.global_acquires == 0);
  CHECK(many.operations.sleeps == 0);
}

TEST_CASE("any other combine folds within the warp first, and never holds a lock while it waits for the warp") {
  const simulator::Operations sums = Rig().counts_of(UndeclaredSums{}, rows_of(50'000, 1)).operations;
  CHECK(sums.warp_waits != 0);
  CHECK(sums.swaps < 50'000 / 2);
  std::vector<std::uint32_t> items(20'000);
  std::iota(items.begin(), items.end(), 0);
  const simulator::Operations large = Rig().counts_of(Fractions{}, items).operations;
  CHECK(large.warp_waits != 0);
  CHECK(large.warp_waits_under_lock == 0);
}

TEST_CASE("a device's one table grows, and its drain is the result") {
  for (const bool sorted : {false, true}) {
    Rig rig;
    engine_of(rig.runtime).tuning().device_batch_bytes = 128 * detail::KiB;
    const std::vector<Row> rows = rows_of(200'000, 120'000);
    const auto result = run(rig.runtime, with_cuda(RowSums{}), rows, {.sorted = sorted, .backend = Backend::cuda});
    const simulator::Counts counts = simulator::counts();
    CHECK(result.size() == run(rig.runtime, RowSums{}, rows).size());
    CHECK(counts.bytes_out <= result.size() * sizeof(Row) + counts.launches[0] * sizeof(detail::DeviceStatus));
    CHECK(result.stats().breakdown.partition + result.stats().breakdown.reduce + result.stats().breakdown.quick_sort ==
          0);
    CHECK(std::ranges::is_sorted(result, {}, &Row::key) == sorted);
  }
}

TEST_CASE("a table is drained when the device is full, but a result that must stay there is an error") {
  Rig rig({.device_bytes = 3 * MiB, .multiprocessors = 1}, 2);
  const std::vector<Row> rows = rows_of(200'000, 100'000);
  CHECK(rig.counts_of(RowSums{}, rows).bytes_out > 100'000 * sizeof(Row));
  CHECK_THROWS_WITH_AS(run_on_device(rig.runtime, with_cuda(RowSums{}), rows), doctest::Contains("too large"), Error);
}

TEST_CASE("a job of 100 keys takes under 64 MB beyond its staging buffers, on an H100's grid") {
  const simulator::Settings h100{
      .device_bytes = 80'000 * MiB, .multiprocessors = h100_multiprocessors, .resident_blocks = 8};
  const auto check = [&](const auto& job, const auto& input) {
    const simulator::Counts counts = Rig(h100).counts_of(job, input);
    CHECK(counts.device_bytes - counts.pinned_bytes < 64'000'000);  // Each staging buffer has a pinned twin.
    CHECK(counts.bytes_cleared < 32'000'000);
  };
  check(RowSums{}, rows_of(5'000, 100));
  check(UndeclaredSums{}, rows_of(5'000, 100));
  std::string text;
  for (int line = 0; line < 5'000; ++line) text += std::to_string(line % 100) + '\n';
  check(Fields{}, text_lines(text));
}

TEST_CASE("with key_range, a block counts in an array, and comes to the table once for each key") {
  const simulator::Counts counts = Rig({.multiprocessors = 1}).counts_of(Bytes{}, indices(400'000));
  CHECK(counts.operations.global_atomics < 400'000 / 25);
  CHECK(counts.operations.shared_atomics < 400'000 + 400'000 / 10);
}

TEST_CASE("a block gives up a table that misses, and adds to each counter once") {
  constexpr std::size_t count = 200'000;
  Rig rig({.multiprocessors = 1});
  engine_of(rig.runtime).tuning().first_shared_arena_bytes = 8 * MiB;
  const simulator::Operations many = rig.counts_of(RowSums{}, rows_of(count, 50'000)).operations;
  CHECK(many.shared_atomics < count / 4);
  CHECK(many.global_atomics < count + 2 * 50'000);

  const simulator::Counts few = Rig().counts_of(RowSums{}, rows_of(count, 1));
  const std::uint64_t blocks = std::accumulate(few.grids.begin(), few.grids.end(), std::uint64_t{0});
  CHECK(few.operations.global_atomics <= 5 * blocks);
}

TEST_CASE("the map kernel's grid follows its occupancy") {
  for (const int resident_blocks : {2, 7}) {
    const auto grids =
        Rig({.multiprocessors = 3, .resident_blocks = resident_blocks}).counts_of(Bytes{}, indices(60'000)).grids;
    CHECK(std::ranges::count(grids, 3 * resident_blocks) != 0);
  }
}

}  // namespace
}  // namespace octad::test
