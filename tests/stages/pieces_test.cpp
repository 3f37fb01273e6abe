// A result that is consumed in pieces while its job goes on.
#include <atomic>
#include <memory>
#include <stdexcept>

#include "support/model.hpp"

namespace octad::test {
namespace {

using Counts = Result<std::string_view, std::size_t>;
using OwnedCounts = std::vector<std::pair<std::string, std::size_t>>;

constexpr std::size_t distinct_keys = 9'000;
constexpr auto emit_name = [](std::size_t item, auto& emit) { emit(string_for(item % distinct_keys), item); };
const auto summing = map_reduce<std::string_view, std::size_t>(emit_name, std::plus<>{});

OwnedCounts joined(const std::vector<Counts>& pieces) {
  OwnedCounts pairs;
  for (const Counts& piece : pieces) std::ranges::move(pairs_of(piece), std::back_inserter(pairs));
  return pairs;
}

void check_pieces(Setup& setup, const auto& job) {
  const std::size_t items = setup.input_size(20'000);
  std::vector<Counts> pieces;
  std::atomic<int> consumers = 0;
  std::atomic<bool> overlapped = false;
  Counts rest = run(setup.runtime, job, indices(items), setup.options, [&](Counts piece) {
    if (++consumers != 1) overlapped = true;
    pieces.push_back(std::move(piece));
    --consumers;
  });
  CHECK_FALSE(overlapped);
  CHECK(rest.stats().pairs == items);
  pieces.push_back(std::move(rest));

  OwnedCounts actual = joined(pieces);
  OwnedCounts expected = pairs_of(run(setup.runtime, job, indices(items), setup.options));
  if (!setup.options.sorted) {
    std::ranges::sort(actual);
    std::ranges::sort(expected);
  }
  CHECK((actual == expected));
}

TEST_CASE("the pieces and the rest are the whole result, in order") {
  for_each_setup([](Setup& setup) {
    if (setup.below(2) == 0) return check_pieces(setup, summing);
    setup.options.stable = true;
    check_pieces(setup, map_only<std::string_view, std::size_t>(emit_name));
  });
}

TEST_CASE("pieces outlive their runtime, and a consumer may be one that only moves") {
  std::vector<Counts> pieces;
  OwnedCounts expected;
  {
    Runtime runtime({.workers = 2});
    shrink(runtime);
    auto consume = [&pieces, only_moves = std::make_unique<int>()](Counts piece) {
      pieces.push_back(std::move(piece));
    };
    Counts rest =
        submit(runtime, summing, indices(distinct_keys), {.sorted = true, .memory = 128 * 1024}, std::move(consume))
            .get();
    CHECK(rest.stats().spilled_bytes > 0);
    CHECK(pieces.size() > 1);
    pieces.push_back(std::move(rest));
    expected = pairs_of(run(runtime, summing, indices(distinct_keys), {.sorted = true}));
  }
  CHECK((joined(pieces) == expected));
}

TEST_CASE("a result that is consumed is not written to disk") {
  Runtime runtime({.workers = 2});
  const auto job = map_only<std::size_t, std::size_t>([](std::size_t item, auto& emit) { emit(item * 7'919, item); });
  const RunOptions options{.sorted = true, .memory = 8 << 20};
  const auto kept = run(runtime, job, indices(2'000'000), options);
  const auto consumed = run(runtime, job, indices(2'000'000), options, [](const auto& /*piece*/) {});
  const std::size_t result_bytes = kept.size() * sizeof(*kept.begin());
  CHECK(consumed.stats().spilled_bytes + result_bytes / 2 < kept.stats().spilled_bytes);
}

TEST_CASE("the pairs of a key that fills a spill partition do not wait in memory for the next piece") {
  using Emitted = Pair<std::size_t, std::size_t>;
  Runtime runtime({.workers = 2});
  const auto job =
      map_only<std::size_t, std::size_t>([](std::size_t item, auto& emit) { emit(item % 2 * item * 7'919, item); });
  const RunOptions options{.sorted = true, .memory = 8 << 20};
  std::size_t pairs = 0;
  std::size_t waiting_bytes = 0;
  const auto consume = [&](const auto& piece) {
    pairs += piece.size();
    for (const detail::ResultPage& page : shared_data_of(piece)->pages()) {
      if (page.file == nullptr && reinterpret_cast<const Emitted*>(page.data)->key == 0)
        waiting_bytes += page.count * sizeof(Emitted);
    }
  };
  consume(run(runtime, job, indices(2'000'000), options, consume));
  CHECK(pairs == 2'000'000);
  CHECK(waiting_bytes <= options.memory / 32);
}

TEST_CASE("what a consumer throws ends the job, and it gets no further piece") {
  for_each_runtime([](Setup& setup) {
    int calls = 0;
    const auto refuse = [&calls](const Counts& /*piece*/) {
      ++calls;
      throw std::domain_error("refused");
    };
    CHECK_THROWS_AS(run(setup.runtime, summing, indices(distinct_keys), {.sorted = true}, refuse), std::domain_error);
    CHECK(calls == 1);
  });
}

}  // namespace
}  // namespace octad::test
