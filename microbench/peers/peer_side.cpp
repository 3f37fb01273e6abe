// The workloads as a good engineer would write them on packaged libraries.
#include <absl/container/flat_hash_map.h>
#include <fcntl.h>
#include <hwy/contrib/sort/vqsort.h>
#include <sys/mman.h>
#include <tbb/blocked_range.h>
#include <tbb/enumerable_thread_specific.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_scan.h>
#include <tbb/parallel_sort.h>

#include <array>
#include <execution>
#include <ips4o.hpp>
#include <map>
#include <string_view>

#include "contender.hpp"
#include "task_peers.hpp"

namespace contender {
namespace {

using Range = tbb::blocked_range<std::size_t>;
using Sums = absl::flat_hash_map<std::uint64_t, std::uint64_t>;
using Counts = absl::flat_hash_map<std::string, std::uint64_t>;
using Contender = std::function<void(const std::string& input)>;

constexpr std::size_t records_per_task = 1 << 16;

template <class Table>
Table& merge_into_first(tbb::enumerable_thread_specific<Table>& tables) {
  Table& merged = *tables.begin();
  for (auto table = std::next(tables.begin()); table != tables.end(); ++table)
    for (const auto& [key, sum] : *table) merged[key] += sum;
  return merged;
}

Sums sum_serially(const std::vector<Record>& records) {
  Sums sums;
  for (const Record& record : records) sums[record.key] += record.value;
  return sums;
}

// This function and `sum_in_partitions` stop the clock before they free their scratch memory.
template <class Total>
void sum_in_local_tables(const std::string& path) {
  const auto records = load<Record>(path);
  const Stopwatch watch;
  tbb::enumerable_thread_specific<absl::flat_hash_map<std::uint64_t, Total>> tables;
  tbb::parallel_for(Range(0, records.size(), records_per_task), [&](const Range& range) {
    auto& table = tables.local();
    for (auto i = range.begin(); i != range.end(); ++i) table[records[i].key] += records[i].value;
  });
  const auto& sums = merge_into_first(tables);
  const double seconds = watch.seconds();
  report(seconds, group_checksum(sums));
}

void sum_in_partitions(const std::string& path) {
  constexpr std::size_t partitions = 256;
  const auto records = load<Record>(path);
  const Stopwatch watch;
  tbb::enumerable_thread_specific<std::array<std::vector<Record>, partitions>> scattered;
  tbb::parallel_for(Range(0, records.size(), records_per_task), [&](const Range& range) {
    auto& parts = scattered.local();
    if (parts[0].capacity() == 0)
      for (auto& part : parts) part.reserve(records.size() / partitions);
    for (auto i = range.begin(); i != range.end(); ++i)
      parts[(records[i].key * 0x9E3779B97F4A7C15) >> 56].push_back(records[i]);
  });
  std::vector<std::vector<Record>> groups(partitions);
  tbb::parallel_for(std::size_t{0}, partitions, [&](std::size_t partition) {
    Sums table;
    for (const auto& parts : scattered)
      for (const Record& record : parts[partition]) table[record.key] += record.value;
    groups[partition].reserve(table.size());
    for (const auto& [key, sum] : table) groups[partition].push_back({key, sum});
  });
  const double seconds = watch.seconds();
  std::uint64_t checksum = 0;
  for (const auto& part : groups) checksum += group_checksum(part);
  report(seconds, checksum);
}

// oneTBB's sort first looks whether the records are in order already.
void sum_by_sorting(const std::string& path) {
  auto records = load<Record>(path);
  const Stopwatch watch;
  tbb::parallel_sort(records, by_key);
  std::vector<Record> groups;
  groups.reserve(records.size());
  for (const Record& record : records) {
    if (!groups.empty() && groups.back().key == record.key) {
      groups.back().value += record.value;
    } else {
      groups.push_back(record);
    }
  }
  const double seconds = watch.seconds();
  report(seconds, group_checksum(groups));
}

void sum_in_local_arrays(const std::string& path) {
  const auto records = load<Record>(path);
  const Stopwatch watch;
  tbb::enumerable_thread_specific<std::vector<std::uint64_t>> arrays(dense_keys);
  tbb::parallel_for(Range(0, records.size(), records_per_task), [&](const Range& range) {
    auto& totals = arrays.local();
    for (auto i = range.begin(); i != range.end(); ++i) totals[records[i].key % dense_keys] += records[i].value + 1;
  });
  auto& all = *arrays.begin();
  for (auto other = std::next(arrays.begin()); other != arrays.end(); ++other)
    std::ranges::transform(all, *other, all.begin(), std::plus<>{});
  const double seconds = watch.seconds();
  std::vector<Record> groups;
  for (std::size_t key = 0; key < dense_keys; ++key) {
    if (all[key] != 0) groups.push_back({key, all[key]});
  }
  report(seconds, group_checksum(groups));
}

// Reads the records once, which is a lower bound on the time of any sum.
void read_once(const std::string& path) {
  const auto records = load<Record>(path);
  std::uint64_t total = 0;
  const Stopwatch watch;
#pragma omp parallel for reduction(+ : total)
  for (const Record& record : records) total += record.key ^ record.value;
  report(watch.seconds(), total);
}

Contender on_keys(auto sort) {
  return [sort](const std::string& path) { time_sort<std::uint64_t>(path, std::identity{}, sort); };
}

Contender on_records(auto sort) {
  return [sort](const std::string& path) { time_sort<Record>(path, key_of_record, sort); };
}

constexpr auto tbb_loop = [](std::size_t width, auto task) {
  const auto run_one = [&](const Range& range) { task(range.begin()); };
  tbb::parallel_for(Range(0, width, 1), run_one, tbb::simple_partitioner{});
};
constexpr auto openmp_loop = [](std::size_t width, auto task) {
#pragma omp parallel for schedule(dynamic, 1)
  for (std::size_t i = 0; i < width; ++i) task(i);
};
constexpr auto serial_loop = [](std::size_t width, auto task) {
  for (std::size_t i = 0; i < width; ++i) task(i);
};

void tbb_scan(std::vector<std::uint64_t>& numbers) {
  const auto scan = [&](const Range& range, std::uint64_t total, bool is_final) {
    const auto first = numbers.begin() + static_cast<std::ptrdiff_t>(range.begin());
    const auto last = first + static_cast<std::ptrdiff_t>(range.size());
    if (!is_final) return std::accumulate(first, last, total);
    return *std::prev(std::inclusive_scan(first, last, first, std::plus<>{}, total));
  };
  tbb::parallel_scan(Range(0, numbers.size(), records_per_task), std::uint64_t{0}, scan, std::plus<>{});
}

void std_scan(std::vector<std::uint64_t>& numbers) {
  std::inclusive_scan(std::execution::par, numbers.begin(), numbers.end(), numbers.begin());
}

void std_stable_sort(std::vector<Record>& records) {
  std::stable_sort(std::execution::par, records.begin(), records.end(), by_key);
}

std::string_view map_until_exit(const std::string& path) {
  const auto size = std::filesystem::file_size(path);
  void* data = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, open(path.c_str(), O_RDONLY), 0);
  if (data == MAP_FAILED) throw std::runtime_error("cannot map " + path);
  return {static_cast<const char*>(data), size};
}

// Maps each byte to its lower case, or to zero if it cannot be part of a word.
constexpr auto lower_case = [] {
  std::array<char, 256> table{};
  for (std::size_t c = '0'; c <= '9'; ++c) table[c] = static_cast<char>(c);
  for (std::size_t c = 'a'; c <= 'z'; ++c) table[c] = table[c - 'a' + 'A'] = static_cast<char>(c);
  return table;
}();

void count_ascii_words(std::string_view text, Counts& counts) {
  const auto letter = [&](std::size_t i) {
    return i < text.size() ? lower_case[static_cast<std::uint8_t>(text[i])] : '\0';
  };
  std::string word;
  for (std::size_t i = 0; i <= text.size(); ++i) {
    if (const char c = letter(i)) {
      word += c;
    } else if (!word.empty() && i < text.size() && text[i] == '\'' && letter(i + 1)) {
      word += '\'';
    } else if (!word.empty()) {
      ++counts[word];
      word.clear();
    }
  }
}

void count_lines(std::string_view text, Counts& counts) {
  for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find('\n', start), text.size());
    ++counts[absl::string_view(text.data() + start, end - start)];
  }
}

void print_ranked(const Counts& counts) {
  std::vector<std::pair<std::string_view, std::uint64_t>> ranked(counts.begin(), counts.end());
  ips4o::parallel::sort(ranked.begin(), ranked.end(), [](const auto& a, const auto& b) {
    return a.second != b.second ? a.second > b.second : a.first < b.first;
  });
  std::string out;
  for (const auto& [key, count] : ranked) out.append(key).append("\t").append(std::to_string(count)).append("\n");
  std::cout << out;
}

Contender on_text(void (*count)(std::string_view, Counts&)) {
  return [count](const std::string& path) {
    constexpr std::size_t block = 1 << 20;
    const auto text = map_until_exit(path);
    const auto line_start = [&](std::size_t at) {
      return at == 0 ? 0 : std::min(text.find('\n', at - 1), text.size() - 1) + 1;
    };
    tbb::enumerable_thread_specific<Counts> tables;
    tbb::parallel_for(std::size_t{0}, text.size(), block, [&](std::size_t at) {
      const auto start = line_start(at);
      count(text.substr(start, line_start(at + block) - start), tables.local());
    });
    print_ranked(merge_into_first(tables));
  };
}

void run(const std::string& kind, const std::string& peer, const std::string& input) {
  if (peer == "tbb" && time_tasks(TbbPool(), kind, input)) return;
  if (peer == "one-thread" && time_tasks(OneThreadPool(), kind, input)) return;
  const std::string name = kind + ' ' + peer;
  const std::map<std::string, Contender> contenders{
      {"sum tbb+absl", sum_in_local_tables<std::uint64_t>},
      {"sum tbb-sort", sum_by_sorting},
      {"sum-dense tbb", sum_in_local_arrays},
      {"sketch tbb+absl", sum_in_local_tables<Sketch>},
      {"sum tbb+absl-partitioned", sum_in_partitions},
      {"sum read-once", read_once},
      {"small-sum one-thread", [](const auto& path) { time_small_sum(path, sum_serially); }},
      {"sort-u64 ips4o", on_keys([](auto& keys) { ips4o::parallel::sort(keys.begin(), keys.end()); })},
      {"sort-u64 tbb", on_keys([](auto& keys) { tbb::parallel_sort(keys); })},
      {"sort-u64 vqsort", on_keys([](auto& keys) { hwy::Sorter{}(keys.data(), keys.size(), hwy::SortAscending{}); })},
      {"sort-rows ips4o",
       on_records([](auto& records) { ips4o::parallel::sort(records.begin(), records.end(), by_key); })},
      {"sort-rows tbb", on_records([](auto& records) { tbb::parallel_sort(records, by_key); })},
      {"scan tbb", [](const auto& path) { time_scan(path, tbb_scan); }},
      {"scan std-par", [](const auto& path) { time_scan(path, std_scan); }},
      {"stable-sort std-par", [](const auto& path) { time_stable_sort(path, std_stable_sort); }},
      {"stable-sort-by-key std-par", [](const auto& path) { time_stable_sort(path, std_stable_sort); }},
      {"units tbb", [](const auto& count) { time_units(count, tbb_loop); }},
      {"units openmp", [](const auto& count) { time_units(count, openmp_loop); }},
      {"units one-thread", [](const auto& count) { time_units(count, serial_loop); }},
      {"launch tbb", [](const auto& count) { time_launches(count, tbb_loop); }},
      {"launch openmp", [](const auto& count) { time_launches(count, openmp_loop); }},
      {"launch one-thread", [](const auto& count) { time_launches(count, serial_loop); }},
      {"wordcount tbb+absl", on_text(count_ascii_words)},
      {"count tbb+absl", on_text(count_lines)},
  };
  const auto found = contenders.find(name);
  if (found == contenders.end()) throw std::invalid_argument("no such contender: " + name);
  found->second(input);
}

}  // namespace
}  // namespace contender

int main(int argc, char** argv) try {
  if (argc != 4) throw std::invalid_argument("usage: octad-peer-side KIND PEER (FILE | COUNT)");
  contender::run(argv[1], argv[2], argv[3]);
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 2;
}
