// The in-memory workloads as a user would write them: through octad's public interface, with default options.
#include <octad/octad.hpp>

#include "contender.hpp"
#include "task_workloads.hpp"

namespace contender {
namespace {

struct OctadPool {
  void fork(auto f, auto g) { octad::sections(runtime, f, g); }
  void fork_each(std::size_t count, auto f) { octad::parallel_for(runtime, count, f, {.grain = 1}); }
  octad::TaskGroup group() { return octad::TaskGroup(runtime); }

  void wavefront(std::size_t side, auto cell) {
    std::vector<octad::Handle<void>> tasks;
    tasks.reserve(side * side);
    octad::TaskOptions options;
    for (std::size_t at = 0; at < side * side; ++at) {
      options.after.clear();
      if (at >= side) options.after.emplace_back(tasks[at - side]);
      if (at % side != 0) options.after.emplace_back(tasks[at - 1]);
      tasks.push_back(octad::spawn(
          runtime, [&cell, row = at / side, column = at % side] { cell(row, column); }, options));
    }
    tasks.back().get();
  }

  std::uint64_t chain(std::size_t length, auto step) {
    auto last = octad::spawn(runtime, [step] { return step(0); });
    for (std::size_t at = 1; at < length; ++at) last = octad::then(runtime, step, std::move(last));
    return last.get();
  }

  std::uint64_t per_worker_count(std::size_t count) {
    octad::PerWorker<std::uint64_t> sums(runtime);
    octad::parallel_for(runtime, count, [&](std::size_t i) { sums.get() += i; });
    return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0});
  }

  void pipeline(auto produce, auto transform, auto consume) {
    octad::ordered_pipeline(runtime, in_flight, produce, transform, consume);
  }

  octad::Runtime& runtime;
};

struct DenseSum {
  using Key = std::uint64_t;
  using Value = std::uint64_t;
  static void map(const Record& record, auto& emit) { emit(record.key % dense_keys, record.value + 1); }
  static Value combine(Value a, Value b) { return a + b; }
  static std::size_t key_range() { return dense_keys; }
};

struct Sketches {
  using Key = std::uint64_t;
  using Value = Sketch;
  static void map(const Record& record, auto& emit) { emit(record.key, record.value); }
  static void add(Sketch& total, std::uint64_t value) { total += value; }
  static Sketch combine(Sketch a, const Sketch& b) { return a += b; }
};

void run(octad::Runtime& runtime, const std::string& kind, const std::string& input) {
  const auto job = octad::map_reduce<std::uint64_t, std::uint64_t>(
      [](const Record& record, auto& emit) { emit(record.key, record.value); }, std::plus<>{});
  const auto sum = [&](const std::vector<Record>& records) { return octad::run(runtime, job, records); };
  const auto sort_keys = [&](std::vector<std::uint64_t>& keys) { octad::sort(runtime, keys); };
  const auto sort_records = [&](std::vector<Record>& records) { octad::sort_by_key(runtime, records, key_of_record); };
  const auto loop = [&](std::size_t width, auto task) { octad::parallel_for(runtime, width, task, {.grain = 1}); };

  if (kind == "sum") return time_sum(input, sum);
  if (kind == "sum-dense")
    return time_sum(input, [&](const auto& all) { return octad::run(runtime, DenseSum{}, all); });
  if (kind == "sketch") return time_sum(input, [&](const auto& all) { return octad::run(runtime, Sketches{}, all); });
  if (kind == "small-sum") return time_small_sum(input, sum);
  if (kind == "sort-u64") return time_sort<std::uint64_t>(input, std::identity{}, sort_keys);
  if (kind == "sort-rows") return time_sort<Record>(input, key_of_record, sort_records);
  if (kind == "units") return time_units(input, loop);
  if (kind == "launch") return time_launches(input, loop);
  if (kind == "scan")
    return time_scan(input, [&](auto& all) { octad::inclusive_scan(runtime, all, all, std::plus<>{}); });
  if (kind == "stable-sort")
    return time_stable_sort(input, [&](auto& all) { octad::stable_sort(runtime, all, by_key); });
  if (kind == "stable-sort-by-key")
    return time_stable_sort(input, [&](auto& all) { octad::stable_sort_by_key(runtime, all, key_of_record); });
  if (time_tasks(OctadPool{runtime}, kind, input)) return;
  throw std::invalid_argument("no such kind of workload: " + kind);
}

}  // namespace
}  // namespace contender

int main(int argc, char** argv) try {
  if (argc != 3 && argc != 4) throw std::invalid_argument("usage: octad-own-side KIND (FILE | COUNT) [WORKERS]");
  octad::Runtime runtime({.workers = argc == 4 ? static_cast<unsigned>(std::stoul(argv[3])) : 0});
  contender::run(runtime, argv[1], argv[2]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
