// What is serial in a job does not grow with its workers. These tests count, since times would need as many CPUs.
#include <atomic>
#include <thread>

#include "input/stitcher.hpp"
#include "runtime/engine.hpp"
#include "support/folder.hpp"
#include "support/model.hpp"
#include "trace/timeline.hpp"

namespace octad::test {
namespace {

void check_locks_for_each_unit(const auto& job, const auto& input, RunOptions options) {
  options.trace = true;
  for (const unsigned workers : {2U, 16U, 256U}) {
    CAPTURE(workers);
    Runtime runtime({.workers = workers});
    options.memory = std::size_t{16} << 30;
    const auto result = run(runtime, job, input, options);
    const detail::Timeline& timeline = *timeline_of(result.trace());
    REQUIRE(result.stats().workers == workers);
    std::uint64_t all = 0;
    for (std::size_t lock = 0; lock < timeline.locks.size(); ++lock) {
      CAPTURE(detail::shared_lock_names.at(lock));
      // Each worker also comes for input that others have taken, which makes no unit.
      CHECK(timeline.locks.at(lock).acquisitions <= 6 * timeline.units.size() + 8 * std::size_t{workers});
      all += timeline.locks.at(lock).acquisitions;
    }
    CHECK(all != 0);
  }
}

TEST_CASE("a unit takes each shared lock a few times, on 2 workers as on 256") {
  for (const std::uint64_t keys : {100U, 1'000'000U}) {
    const auto sum = map_reduce<std::uint64_t, std::uint64_t>(
        [keys](std::size_t index, auto& emit) { emit(index * 0x9E37'79B9'7F4A'7C15 % keys, 1); }, std::plus<>{});
    check_locks_for_each_unit(sum, indices(3'000'000), {});
    check_locks_for_each_unit(sum, indices(1'000'000), {.grouping = Grouping::sort, .sorted = true});
  }
  const Folder folder;
  std::string text;
  for (std::size_t line = 0; line < 500'000; ++line) text += std::to_string(line * line % 200'003) + '\n';
  const auto count =
      map_reduce<std::string_view, int>([](std::string_view line, auto& emit) { emit(line, 1); }, std::plus<>{});
  check_locks_for_each_unit(count, file_lines(folder.write("lines", text)), {});
}

TEST_CASE("with a parallel splitter, stitching a block looks at one record, however large the block") {
  Runtime runtime({.workers = 1});
  std::size_t bytes_split = 0;
  const auto job = map_only<int, int>([&](std::size_t, auto&) {});
  const detail::MapKernels<decltype(job), detail::IndexAccess> kernels(job);
  detail::Engine& engine = engine_of(runtime);
  const RunOptions options = engine.bounded({});
  const detail::Job call(engine.scheduler(), engine.allocators(), options);
  const detail::JobConfig config(call, kernels, options, engine.tuning());
  const auto split = [&](std::string_view bytes) { return bytes_split += bytes.size(), whole_lines(bytes); };
  Source source{Reader("/dev/null"), split, true};
  detail::Stitcher stitcher(source, 0, config);
  constexpr std::size_t headroom = 100;
  for (const std::size_t lines : {10U, 1'000U, 100'000U}) {
    std::string space(headroom, ' ');
    for (std::size_t line = 0; line < lines; ++line) space += "end\nstart ";
    detail::Stitcher::Block block{std::span(space).subspan(headroom), headroom, lines};
    stitcher.guess_ends(block);
    bytes_split = 0;
    CHECK(stitcher.stitch(block, {call.budget().get()}).chunk.bytes.ends_with("start end\n"));
    CHECK(bytes_split <= 10);
  }
}

TEST_CASE("buckets of many runs are partitioned again, and keep the order of equal keys") {
  Runtime runtime({.workers = 3});
  shrink(runtime);
  engine_of(runtime).tuning().bucket_bytes = 512;
  constexpr std::size_t count = 700'000;
  const auto key_of = [](std::size_t index) { return index * 0x9E37'79B9'7F4A'7C15 % 600'011; };
  const auto job =
      map_only<std::uint64_t, std::size_t>([=](std::size_t index, auto& emit) { emit(key_of(index), index); });
  const auto result = run(runtime, job, indices(count), {.sorted = true, .stable = true, .trace = true});
  std::vector<std::pair<std::uint64_t, std::size_t>> expected(count);
  for (std::size_t index = 0; index < count; ++index) expected[index] = {key_of(index), index};
  std::ranges::sort(expected);
  CHECK((decltype(expected)(result.begin(), result.end()) == expected));
  const auto is_merge = [](const detail::UnitEvent& unit) { return unit.level == detail::Level::merge_sort; };
  const auto merges = static_cast<std::size_t>(std::ranges::count_if(timeline_of(result.trace())->units, is_merge));
  CHECK(merges < count / 1'000);
}

struct SlowEverywhere {
  using Key = std::size_t;
  using Value = int;

  static void map(std::size_t index, auto& emit) {
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
    emit(index % 4, 1);
  }
  static int reduce(Key /*key*/, std::span<const int> /*values*/) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
    return 0;
  }
};

TEST_CASE("the span is the longest chain of work") {
  using namespace std::chrono_literals;
  Runtime runtime({.workers = 2});
  const Stats stats = run(runtime, SlowEverywhere{}, indices(16)).stats();
  CHECK(stats.work_seconds >= 0.120);
  CHECK(stats.span_seconds >= 0.015);
  CHECK(stats.span_seconds <= stats.work_seconds - 0.070);
  CHECK(stats.lock_seconds > 0);
  CHECK(stats.lock_seconds <= stats.work_seconds - 0.120);

  const auto read = [reads = 0](std::span<char> buffer) mutable {
    std::this_thread::sleep_for(2ms);
    std::ranges::fill(buffer, '\n');
    return ++reads > 20 ? 0 : buffer.size();
  };
  const auto nothing = map_only<int, int>([](const Chunk&, auto&) {});
  CHECK(run(runtime, nothing, chunks({Reader("slow", read)})).stats().span_seconds >= 0.040);
}

}  // namespace
}  // namespace octad::test
