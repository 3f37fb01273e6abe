// What the C++ contenders share, so that all do the same work and are timed in the same way.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <functional>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

namespace contender {

struct Record {
  std::uint64_t key;
  std::uint64_t value;
};

inline constexpr auto key_of_record = [](const Record& record) { return record.key; };
inline constexpr auto by_key = [](const Record& a, const Record& b) { return a.key < b.key; };

/// The registers of a HyperLogLog: an accumulator that is far larger than what is added to it.
struct Sketch {
  void operator+=(std::uint64_t value) {
    const std::uint64_t hash = (value + 1) * 0xD6E8FEB86659FD93;
    std::uint8_t& rank = ranks[hash >> 54];
    rank = std::max(rank, static_cast<std::uint8_t>(std::countl_zero(hash << 10 | 1) + 1));
  }
  Sketch& operator+=(const Sketch& other) {
    std::ranges::transform(ranks, other.ranks, ranks.begin(), std::ranges::max);
    return *this;
  }
  /// Stands for it in a checksum.
  explicit operator std::uint64_t() const { return std::accumulate(ranks.begin(), ranks.end(), std::uint64_t{0}); }

  std::array<std::uint8_t, 1024> ranks{};
};

/// The dense sum's keys are the records' modulo this.
inline constexpr std::size_t dense_keys = 1 << 20;

template <class T>
std::vector<T> load(const std::string& path) {
  std::vector<T> items(std::filesystem::file_size(path) / sizeof(T));
  std::ifstream file(path, std::ios::binary);
  file.read(reinterpret_cast<char*>(items.data()), static_cast<std::streamsize>(items.size() * sizeof(T)));
  if (!file) throw std::runtime_error("cannot read " + path);
  return items;
}

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }

 private:
  using Clock = std::chrono::steady_clock;
  Clock::time_point start_ = Clock::now();
};

inline void report(double seconds, std::uint64_t checksum) { std::cout << seconds << ' ' << checksum << '\n'; }

/// Groups may come in any order, so their checksum is a plain sum.
std::uint64_t group_checksum(const auto& groups) {
  std::uint64_t checksum = 0;
  for (const auto& [key, sum] : groups) checksum += key * static_cast<std::uint64_t>(sum) + 1;
  return checksum;
}

std::uint64_t order_checksum(const auto& items, auto key) {
  std::uint64_t checksum = 0;
  std::uint64_t position = 0;
  for (const auto& item : items) checksum += key(item) * ++position;
  return checksum;
}

/// `sum(records)` must return the groups.
void time_sum(const std::string& path, auto sum) {
  const auto records = load<Record>(path);
  const Stopwatch watch;
  const auto groups = sum(records);
  const double seconds = watch.seconds();
  report(seconds, group_checksum(groups));
}

/// Reports the median time of many sums, since one sum is too short to time reliably. The time includes reading and
/// freeing the groups.
void time_small_sum(const std::string& path, auto sum) {
  const auto records = load<Record>(path);
  std::vector<double> times(2001);
  std::uint64_t checksum = 0;
  for (double& seconds : times) {
    const Stopwatch watch;
    checksum += group_checksum(sum(records));
    seconds = watch.seconds();
  }
  std::sort(times.begin(), times.end());
  report(times[times.size() / 2], checksum);
}

template <class T>
void time_sort(const std::string& path, auto key, auto sort) {
  auto items = load<T>(path);
  const Stopwatch watch;
  sort(items);
  const double seconds = watch.seconds();
  report(seconds, order_checksum(items, key));
}

/// `scan(numbers)` replaces the numbers with their running totals.
void time_scan(const std::string& path, auto scan) { time_sort<std::uint64_t>(path, std::identity{}, scan); }

/// The checksum is of the values, so it shows whether equal keys have kept their order.
void time_stable_sort(const std::string& path, auto sort) {
  time_sort<Record>(
      path, [](const Record& record) { return record.value; }, sort);
}

/// A chain of dependent multiplications: about 100 ns of work that cannot be folded away.
[[gnu::noinline]] inline std::uint64_t small_task(std::uint64_t x) {
  for (int i = 0; i < 64; ++i) x = (x ^ (x >> 29)) * 0x9E3779B97F4A7C15 + 1;
  return x;
}

/// `loop(width, task)` calls `task` for each index below `width`, each as a unit of its own.
void time_loops(std::size_t loops, std::size_t width, auto loop) {
  std::vector<std::uint64_t> out(width);
  const auto task = [&](std::size_t i) { out[i] = small_task(out[i] + i); };
  loop(width, [](std::size_t) {});  // This call starts the threads before the clock does.
  const Stopwatch watch;
  for (std::size_t i = 0; i < loops; ++i) loop(width, task);
  const double seconds = watch.seconds();
  report(seconds, order_checksum(out, std::identity{}));
}

void time_units(const std::string& count, auto loop) { time_loops(1, std::stoull(count), loop); }
void time_launches(const std::string& count, auto loop) { time_loops(std::stoull(count), 64, loop); }

}  // namespace contender
