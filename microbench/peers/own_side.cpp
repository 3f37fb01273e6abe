// The in-memory workloads as a user would write them: through octad's public interface, with default options.
#include <octad/octad.hpp>

#include "contender.hpp"

namespace contender {
namespace {

void run(octad::Runtime& runtime, const std::string& kind, const std::string& input) {
  const auto job = octad::map_reduce<std::uint64_t, std::uint64_t>(
      [](const Record& record, auto& emit) { emit(record.key, record.value); }, std::plus<>{});
  const auto sum = [&](const std::vector<Record>& records) { return octad::run(runtime, job, records); };
  const auto sort_keys = [&](std::vector<std::uint64_t>& keys) { octad::sort(runtime, keys); };
  const auto sort_records = [&](std::vector<Record>& records) { octad::sort_by_key(runtime, records, key_of_record); };
  const auto loop = [&](std::size_t width, auto task) { octad::parallel_for(runtime, width, task, {.grain = 1}); };

  if (kind == "sum") return time_sum(input, sum);
  if (kind == "small-sum") return time_small_sum(input, sum);
  if (kind == "sort-u64") return time_sort<std::uint64_t>(input, std::identity{}, sort_keys);
  if (kind == "sort-rows") return time_sort<Record>(input, key_of_record, sort_records);
  if (kind == "units") return time_units(input, loop);
  if (kind == "launch") return time_launches(input, loop);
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
