// Workloads whose tasks are so small that nearly all of the time is the scheduler's. None has a cut-off.
//
// A `Pool` is a scheduler behind the few members that are used below. A workload's size is about its number of tasks.
#pragma once

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>

#include "contender.hpp"

namespace contender {

/// How many items a pipeline may have in flight.
inline constexpr std::size_t in_flight = 32;

template <class Pool>
struct TaskWorkloads {
  std::uint64_t fibonacci(unsigned n) {
    if (n < 2) return n;
    std::array<std::uint64_t, 2> parts{};
    pool.fork([&] { parts[0] = fibonacci(n - 1); }, [&] { parts[1] = fibonacci(n - 2); });
    return parts[0] + parts[1];
  }

  std::uint64_t group_fibonacci(unsigned n) {
    if (n < 2) return n;
    std::uint64_t first = 0;
    auto group = pool.group();
    group.run([&] { first = group_fibonacci(n - 1); });
    const std::uint64_t second = group_fibonacci(n - 2);
    group.wait();
    return first + second;
  }

  std::uint64_t tree(std::uint64_t first, std::uint64_t leaves) {
    if (leaves == 1) return first;
    std::array<std::uint64_t, 10> sums{};
    const std::uint64_t each = leaves / sums.size();
    pool.fork_each(sums.size(), [&](std::size_t i) { sums[i] = tree(first + i * each, each); });
    return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0});
  }

  // The masks hold the columns of this row that the queens above attack: straight down, and along each diagonal.
  std::uint64_t queens(unsigned board, unsigned down, unsigned left, unsigned right) {
    if (down == board) return 1;
    std::array<unsigned, 16> moves{};
    std::array<std::uint64_t, 16> ways{};
    std::size_t count = 0;
    for (unsigned open = board & ~(down | left | right); open != 0; open &= open - 1) moves[count++] = open & -open;
    pool.fork_each(count, [&](std::size_t i) {
      ways[i] = queens(board, down | moves[i], (left | moves[i]) << 1, (right | moves[i]) >> 1);
    });
    return std::accumulate(ways.begin(), ways.end(), std::uint64_t{0});
  }

  // Most splits cut off a sliver, on a side that chance picks, so the tree is hundreds of levels deep.
  std::uint64_t lopsided(std::uint64_t seed, std::uint64_t leaves) {
    seed = (seed ^ (seed >> 31)) * 0x9E3779B97F4A7C15 + 1;
    if (leaves == 1) return seed;
    const std::uint64_t sliver = 1 + (leaves - 2) / (std::uint64_t{8} << (seed >> 61));
    const std::uint64_t first = (seed >> 60) % 2 == 0 ? sliver : leaves - sliver;
    std::array<std::uint64_t, 2> parts{};
    pool.fork([&] { parts[0] = lopsided(seed, first); }, [&] { parts[1] = lopsided(~seed, leaves - first); });
    return parts[0] + parts[1];
  }

  // Each cell comes after the one above it and the one to its left. Building the graph is timed too.
  std::uint64_t wavefront(std::size_t side) {
    std::vector<std::uint64_t> grid(side * side);
    pool.wavefront(side, [&](std::size_t row, std::size_t column) {
      const std::size_t at = row * side + column;
      grid[at] = small_task((row != 0 ? grid[at - side] : 1) + 3 * (column != 0 ? grid[at - 1] : 2));
    });
    return grid.back();
  }

  // The middle stage takes about a microsecond.
  std::uint64_t pipeline(std::uint64_t items) {
    std::uint64_t produced = 0;
    std::uint64_t checksum = 0;
    const auto transform = [](std::uint64_t item) {
      for (int i = 0; i < 8; ++i) item = small_task(item);
      return item;
    };
    pool.pipeline([&] { return produced != items ? std::optional(produced++) : std::nullopt; }, transform,
                  [&](std::uint64_t item) { checksum = 3 * checksum + item; });
    return checksum;
  }

  std::optional<std::uint64_t> run(const std::string& kind, std::uint64_t size) {
    const auto steps = [size](double growth) {
      return static_cast<unsigned>(std::lround(std::log(size) / std::log(growth)));
    };
    if (kind == "fib") return fibonacci(steps(std::numbers::phi) + 1);
    if (kind == "group-fib") return group_fibonacci(steps(std::numbers::phi) + 1);
    if (kind == "tree") return tree(0, static_cast<std::uint64_t>(std::llround(std::pow(10, steps(10)))));
    if (kind == "queens") return queens((1U << std::min(steps(5.5) + 4, 16U)) - 1, 0, 0, 0);
    if (kind == "lopsided") return lopsided(1, size);
    if (kind == "wavefront") return wavefront(static_cast<std::size_t>(std::sqrt(size)));
    if (kind == "then") return pool.chain(size, small_task);
    if (kind == "per-worker") return pool.per_worker_count(size);
    if (kind == "pipeline") return pipeline(size);
    return std::nullopt;
  }

  Pool& pool;
};

/// Times the workload `kind`, and returns true, if it is one of these.
template <class Pool>
bool time_tasks(Pool pool, const std::string& kind, const std::string& size) {
  TaskWorkloads<Pool> workloads{pool};
  if (!workloads.run(kind, 2)) return false;
  workloads.fibonacci(15);  // This starts the threads before the clock does.
  const Stopwatch watch;
  const std::uint64_t checksum = workloads.run(kind, std::stoull(size)).value_or(0);
  report(watch.seconds(), checksum);
  return true;
}

}  // namespace contender
