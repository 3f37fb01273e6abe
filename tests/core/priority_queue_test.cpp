#include "scheduler/priority_queue.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <thread>

namespace octad::test {
namespace {

using detail::Level;
using detail::PriorityQueue;
using Indices = std::vector<std::uint32_t>;

Indices drain(PriorityQueue& queue, unsigned pool, Level least = Level::map) {
  Indices indices;
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): the loop checks it.
  while (const auto unit = queue.pop(pool, least)) indices.push_back(unit->index);
  return indices;
}

TEST_CASE("units leave by level, and within a level in order of arrival") {
  PriorityQueue queue(1);
  std::uint32_t index = 0;
  for (const Level level : {Level::map, Level::reduce, Level::partition, Level::reduce, Level::merge_sort}) {
    queue.push({.index = index++, .level = level}, 0);
  }
  CHECK(queue.size() == 5);
  CHECK((drain(queue, 0, Level::partition) == Indices{1, 3, 4, 2}));
  CHECK((drain(queue, 0) == Indices{0}));
}

TEST_CASE("work is taken from another pool only when a pool's own runs out") {
  PriorityQueue queue(2);
  queue.push({.index = 0, .level = Level::reduce}, 0);
  queue.push({.index = 1, .level = Level::map}, 1);
  CHECK((drain(queue, 1) == Indices{1, 0}));
}

TEST_CASE("threads that push and pop at once lose no unit") {
  constexpr std::uint32_t threads = 4;
  constexpr std::uint32_t each = 20'000;
  PriorityQueue queue(2);
  std::vector<std::atomic<int>> taken(std::size_t{threads} * each);
  const auto work = [&](std::uint32_t thread) {
    for (std::uint32_t i = 0; i < each; ++i) {
      queue.push({.index = thread * each + i, .level = static_cast<Level>(i % detail::levels)}, i);
      if (const auto unit = queue.pop(thread % 2)) ++taken[unit->index];
    }
  };
  {
    std::vector<std::jthread> running(threads);
    for (std::uint32_t thread = 0; thread < threads; ++thread) running[thread] = std::jthread(work, thread);
  }
  for (const std::uint32_t index : drain(queue, 0)) ++taken[index];
  CHECK(std::ranges::all_of(taken, [](const auto& count) { return count == 1; }));
  CHECK(queue.size() == 0);
}

}  // namespace
}  // namespace octad::test
