#include <iomanip>
#include <iostream>
#include <octad/octad.hpp>
#include <vector>

// PageRank by chained jobs: each round's result is the next one's input, with no copy.
int main() {
  constexpr double damping = 0.85;
  const std::vector<std::vector<std::size_t>> links{{1, 2}, {2}, {0}, {2}};  // From each page.
  const auto pages = static_cast<double>(links.size());

  const auto start = octad::map_only<std::size_t, double>([&](std::size_t page, auto& emit) { emit(page, 1 / pages); });
  const auto spread = octad::map_reduce<std::size_t, double>(
      [&](const octad::Pair<std::size_t, double>& ranked, auto& emit) {
        const auto& [page, rank] = ranked;
        emit(page, (1 - damping) / pages);
        for (const std::size_t target : links[page])
          emit(target, damping * rank / static_cast<double>(links[page].size()));
      },
      std::plus<>{});

  octad::Runtime runtime;
  auto ranks = octad::run(runtime, start, octad::indices(links.size()));
  for (int round = 0; round < 100; ++round) ranks = octad::run(runtime, spread, ranks, {.sorted = true});
  for (const auto& [page, rank] : ranks) std::cout << page << ' ' << std::fixed << std::setprecision(4) << rank << '\n';
}
