#include <doctest/doctest.h>

#include <algorithm>
#include <octad/error.hpp>

#include "memory/budget.hpp"
#include "memory/page_choice.hpp"
#include "memory/staging_area.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

using detail::Budget;
using detail::Buffer;
using detail::KiB;
using detail::MiB;
using detail::NodeAllocators;

TEST_CASE("buffers are aligned, apart, and charged to their budget while they last") {
  Budget budget(std::make_shared<NodeAllocators>(1));
  std::vector<Buffer> buffers;
  std::size_t total = 0;
  for (std::size_t bytes = 1; bytes < 5 * MiB; bytes += bytes / 2 + 1) {
    const Buffer& buffer = buffers.emplace_back(detail::Memory{&budget}, bytes);
    REQUIRE(buffer.size() >= bytes);
    REQUIRE(reinterpret_cast<std::uintptr_t>(buffer.data()) % detail::cache_line == 0);
    std::ranges::fill(buffer.bytes(), static_cast<std::byte>(buffers.size()));
    total += buffer.size();
  }
  for (std::size_t i = 0; i < buffers.size(); ++i) {
    CHECK(std::ranges::count(buffers[i].bytes(), static_cast<std::byte>(i + 1)) == buffers[i].size());
  }
  CHECK(budget.used() == total);
  buffers.clear();
  CHECK(budget.used() == 0);
  CHECK(budget.peak() == total);
}

TEST_CASE("buffers that come, go and lose their fronts never overlap, and leave whole pages behind") {
  const auto pools = std::make_shared<NodeAllocators>(1);
  Budget budget(pools);
  std::mt19937_64 random(first_seed());
  std::vector<Buffer> buffers(24);
  for (int step = 0; step < 5'000; ++step) {
    Buffer& buffer = buffers[random() % buffers.size()];
    if (buffer.size() == 0 || random() % 2 == 0) {
      buffer = Buffer({&budget}, 1 + random() % (3 * MiB >> random() % 6));
    } else {
      const std::span before = buffer.bytes();
      const std::byte* const first_kept = &before[random() % before.size()];
      buffer.release_before(first_kept);
      REQUIRE(buffer.data() <= first_kept);
      REQUIRE(buffer.data() + buffer.size() == before.data() + before.size());
    }
    std::size_t total = 0;
    for (const Buffer& other : buffers) {
      total += other.size();
      const bool overlap = other.data() < buffer.data() + buffer.size() && buffer.data() < other.data() + other.size();
      REQUIRE(overlap == (&other == &buffer));
    }
    REQUIRE(budget.used() == total);
  }
  buffers.clear();
  CHECK(pools->front().idle_bytes() >= budget.peak() / 2);
}

TEST_CASE("fresh memory comes in the pages that have lately been cheaper") {
  using namespace std::chrono_literals;
  detail::PageChoice choice;
  const auto huge_of_400 = [&](detail::Duration huge_time, detail::Duration small_time) {
    int huge = 0;
    for (int slab = 0; slab < 400; ++slab) {
      const detail::PageSize size = choice.next();
      huge += size == detail::PageSize::huge ? 1 : 0;
      choice.observe(size, size == detail::PageSize::huge ? huge_time : small_time);
    }
    return huge;
  };
  CHECK(huge_of_400(200us, 1ms) == 400);
  choice.observe(detail::PageSize::huge, 3ms);
  CHECK(huge_of_400(200us, 1ms) == 400);
  CHECK(huge_of_400(4ms, 1ms) < 20);
  CHECK(huge_of_400(4ms, 20ms) > 350);
  CHECK(huge_of_400(4ms, 1ms) < 60);
  CHECK(huge_of_400(200us, 1ms) > 360);
}

TEST_CASE("the front of a buffer is reused once it is released") {
  Budget budget(std::make_shared<NodeAllocators>(1));
  Buffer buffer({&budget}, 2 * MiB);
  const std::byte* const front = buffer.data();
  buffer.release_before(front + MiB + 1);
  CHECK(budget.used() == MiB);
  CHECK(Buffer({&budget}, MiB).data() == front);
}

TEST_CASE("distant workers share a slab only near the limit") {
  for (const std::size_t limit : {3 * MiB, 64 * MiB}) {
    Budget budget(std::make_shared<NodeAllocators>(1), limit);
    const Buffer first({.budget = &budget, .worker = 0}, MiB);
    const Buffer second({.budget = &budget, .worker = 40}, MiB);
    CHECK((second.data() == first.data() + MiB) == (limit == 3 * MiB));
  }
}

TEST_CASE("an allocator reuses its memory, and returns a surplus that has lain unused") {
  const auto pools = std::make_shared<NodeAllocators>(1);
  Budget budget(pools);
  const std::byte* const first = Buffer({&budget}, 100 * MiB).data();
  CHECK(Buffer({&budget}, 100 * MiB).data() == first);
  pools->front().trim();
  CHECK(pools->front().idle_bytes() == 100 * MiB);
  pools->front().trim();
  CHECK(pools->front().idle_bytes() == 0);
}

TEST_CASE("idle slabs make way for small buffers, which come from the heap") {
  const auto pools = std::make_shared<NodeAllocators>(1);
  Budget budget(pools, 64 * MiB);
  std::vector<Buffer> buffers;
  while (budget.used() < 56 * MiB) buffers.emplace_back(detail::Memory{&budget}, 2 * MiB);
  buffers.clear();
  while (budget.used() < 40 * MiB) buffers.emplace_back(detail::Memory{&budget}, MiB / 64);
  CHECK(pools->front().idle_bytes() <= 24 * MiB);
}

TEST_CASE("an allocator gives up idle memory rather than grow past a budget's limit") {
  const auto pools = std::make_shared<NodeAllocators>(1);
  Budget budget(pools, 12 * MiB);
  CHECK(Buffer({&budget}, 4 * MiB).size() == 4 * MiB);
  const Buffer small({&budget}, 2 * MiB);
  CHECK(pools->front().idle_bytes() == 4 * MiB);
  CHECK(Buffer({&budget}, 8 * MiB).size() == 8 * MiB);
  CHECK(pools->front().idle_bytes() == 8 * MiB);
  budget.shed_if_tight();
  CHECK(pools->front().idle_bytes() == 0);
}

TEST_CASE("slabs come from a few arenas, which are placed before they are touched") {
  const auto pools = std::make_shared<NodeAllocators>(1);
  std::vector<std::span<std::byte>> arenas;
  pools->front().place({.workers = 2, .bind = [&](std::span<std::byte> arena) { arenas.push_back(arena); }});
  Budget budget(pools);
  std::vector<Buffer> buffers;
  while (budget.used() < 200 * MiB) buffers.emplace_back(detail::Memory{&budget}, buffers.size() % 2 * 4 * MiB + MiB);
  CHECK(arenas.size() <= 6);  // Three for each size of page.
  for (const Buffer& buffer : buffers) {
    CHECK(std::ranges::any_of(arenas, [&](auto arena) {
      return arena.data() <= buffer.data() && buffer.data() + buffer.size() <= &arena.back() + 1;
    }));
  }
}

TEST_CASE("pages that are given back leave the memory, though their arena is still in use") {
  detail::Arenas arenas;
  const auto kept = arenas.take(2 * MiB, detail::PageSize::small);
  const auto given = arenas.take(4 * MiB, detail::PageSize::small);
  REQUIRE(given.arena == kept.arena);
  *kept.data = *given.data = std::byte{1};
  arenas.give_back(given);
  const auto again = arenas.take(4 * MiB, detail::PageSize::small);
  CHECK(again.data == given.data);
  CHECK(*again.data == std::byte{0});
  CHECK(*kept.data == std::byte{1});
  arenas.give_back(kept);
  arenas.give_back(again);
}

TEST_CASE("small buffers are made and freed without the lock that all workers share") {
  Budget budget(std::make_shared<NodeAllocators>(1));
  const Buffer first({&budget}, 64 * KiB);
  detail::LockUses uses{};
  const detail::LockMetering metering(uses);
  for (int round = 0; round < 100; ++round) CHECK(Buffer({&budget}, 300 * KiB).size() == 320 * KiB);
  CHECK(uses[static_cast<std::size_t>(detail::SharedLock::slabs)].acquisitions == 0);
}

TEST_CASE("an allocation that the system refuses is an Error") {
  Budget budget(std::make_shared<NodeAllocators>(1));
  CHECK_THROWS_WITH_AS(Buffer({&budget}, std::size_t{1} << 60), doctest::Contains("out of memory"), Error);
}

TEST_CASE("a local store of 256 KiB has the paper's layout") {
  Budget budget(std::make_shared<NodeAllocators>(1));
  const detail::StagingArea store({&budget}, 256 * KiB);
  CHECK(store.input().half_bytes() == 32 * KiB);
  CHECK(store.output().half_bytes() == 32 * KiB);
  CHECK(store.sorting().half_bytes() == 64 * KiB);
  CHECK(store.merge_input(0).half_bytes() == 16 * KiB);
  CHECK(store.merge_input(1).half(1).data() + 16 * KiB == store.output().half(0).data());

  detail::DoubleBuffer halves = store.input();
  CHECK(halves.flip().data() == halves.half(0).data());
  CHECK(halves.flip().data() == halves.half(1).data());
  CHECK(halves.flip().data() == halves.half(0).data());
}

}  // namespace
}  // namespace octad::test
