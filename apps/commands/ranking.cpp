#include "commands/ranking.hpp"

#include <fmt/format.h>

#include <functional>
#include <queue>
#include <utility>
#include <variant>
#include <vector>

#include "io/printer.hpp"

namespace octad::apps {
namespace {

using TwoCounts = std::array<std::uint64_t, 2>;

std::uint64_t first_of(std::uint64_t count) { return count; }
std::uint64_t first_of(const TwoCounts& counts) { return counts[0]; }
std::monostate rest_of(std::uint64_t /*count*/) { return {}; }
std::uint64_t rest_of(const TwoCounts& counts) { return counts[1]; }

void append_count(Printer& /*out*/, std::monostate /*none*/) {}
void append_count(Printer& out, std::uint64_t count) {
  const fmt::format_int digits(count);
  out << '\t' << std::string_view(digits.data(), digits.size());
}

// Returns a count below which no key can be among the `top`.
std::uint64_t least_count_in(const auto& counts, std::uint64_t top) {
  constexpr std::uint64_t most_in_heap = 1 << 18;  // The heap is limited, because `--memory` does not count it.
  if (top == 0 || top >= counts.size() || top > most_in_heap) return 1;
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> highest;
  for (const auto& pair : counts) {
    const std::uint64_t count = first_of(pair.value);
    if (highest.size() == top && count <= highest.top()) continue;
    if (highest.size() == top) highest.pop();
    highest.push(count);
  }
  return highest.top();
}

template <class Value>
void print_ranked(Runner& runner, OutputFile& output, Result<std::string_view, Value> counts, std::uint64_t top) {
  using Rank = std::pair<std::uint64_t, std::string_view>;  // The count is inverted, to sort descending.
  const auto by_rank =
      map_only<Rank, decltype(rest_of(Value{}))>([least = least_count_in(counts, top)](const auto& pair, auto& emit) {
        if (first_of(pair.value) >= least) emit({~first_of(pair.value), pair.key}, rest_of(pair.value));
      });
  auto format = [left = top](const auto& pair, Printer& out) mutable {
    if (left == 0) return;
    --left;
    out << pair.key.second;
    append_count(out, ~pair.key.first);
    append_count(out, pair.value);
    out << '\n';
  };
  Printer printer(output);
  const auto print = [&](const auto& piece) { printer.print_each(piece, format); };
  print(runner.run_next("ranking", by_rank, std::move(counts), {.sorted = true}, print));
}

}  // namespace

Option Ranking::top_option() {
  return {"top", 0, "N", "print only the N most frequent",
          [this](std::string_view out) { top_ = parse_number(out, 0); }};
}

void Ranking::print(Runner& runner, OutputFile& output, Counts counts) const {
  print_ranked(runner, output, std::move(counts), top_);
}

void Ranking::print(Runner& runner, OutputFile& output, Result<std::string_view, TwoCounts> counts) const {
  print_ranked(runner, output, std::move(counts), top_);
}

}  // namespace octad::apps
