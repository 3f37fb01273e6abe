// The long loops that a cancellation cuts short. How soon is measured, not tested: a busy machine would fail it.
#include <doctest/doctest.h>

#include <algorithm>
#include <atomic>

#include "range_sort/integer_sort.hpp"
#include "support/gate.hpp"
#include "support/setups.hpp"

namespace octad::test {
namespace {

/// Runs `work(cancel)` as a task, which `cancel()` cancels.
void check_cancels_itself(Runtime& runtime, const std::function<void(const std::function<void()>&)>& work) {
  Gate has_handle;
  Handle<void> task;
  task = spawn(runtime, [&] {
    has_handle.wait();
    work([&] { task.cancel(); });
  });
  has_handle.knock();
  CHECK_THROWS_AS(task.get(), Cancelled);
}

/// Reports each move, and leaves a mark behind.
struct Watched {
  explicit Watched(std::size_t value) : number(value) {}
  Watched(Watched&& other) noexcept : number(std::exchange(other.number, moved)) { on_move(); }

  static constexpr std::size_t moved = ~std::size_t{0};
  static inline std::function<void()> on_move = [] {};

  std::size_t number;
};

TEST_CASE("a sort that is cancelled at any move keeps all its elements, and moves few more") {
  constexpr std::size_t size = 20'011;
  for (const unsigned workers : {1U, 3U}) {
    Runtime runtime({.workers = workers});
    // Scattering, permuting and sorting the buckets each move an element about twice.
    for (std::size_t last_move = 0; last_move < 5 * size; last_move += 3'001) {
      CAPTURE(last_move);
      std::vector<Watched> elements;
      elements.reserve(size);
      for (std::size_t i = 0; i < size; ++i) elements.emplace_back(i * 7'919 % size);
      std::atomic<std::size_t> moves = 0;
      check_cancels_itself(runtime, [&](const auto& cancel) {
        Watched::on_move = [&] {
          if (moves++ == last_move) cancel();
        };
        sort_by_key(runtime, elements, &Watched::number);
      });
      Watched::on_move = [] {};
      if (workers == 1) CHECK(moves - last_move < size);
      std::vector<bool> seen(size);
      for (const Watched& element : elements) seen.at(element.number) = true;
      CHECK(std::find(seen.begin(), seen.end(), false) == seen.end());
    }
  }
}

TEST_CASE("a cancelled split of integers ends early, and keeps them all") {
  std::vector<std::uint32_t> numbers(2'500'003);
  for (std::size_t i = 0; i < numbers.size(); ++i) numbers[i] = static_cast<std::uint32_t>(i * 7'919 % numbers.size());
  const detail::Integers integers(reinterpret_cast<std::byte*>(numbers.data()), sizeof(std::uint32_t), {true, false});
  Runtime runtime({.workers = 1});
  check_cancels_itself(runtime, [&](const auto& cancel) {
    cancel();
    CHECK(integers.split(0, numbers.size(), 1'000'000) != 1'000'000);
  });
  std::vector<char> seen(numbers.size());
  for (const std::uint32_t number : numbers) seen[number] = 1;
  CHECK(std::find(seen.begin(), seen.end(), 0) == seen.end());
}

}  // namespace
}  // namespace octad::test
