#include "commands/ranking.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <iterator>
#include <utility>
#include <variant>

#include "io/parallel_printer.hpp"

namespace octad::apps {
namespace {

using TwoCounts = std::array<std::uint64_t, 2>;

std::uint64_t first_of(std::uint64_t count) { return count; }
std::uint64_t first_of(const TwoCounts& counts) { return counts[0]; }
std::monostate rest_of(std::uint64_t /*count*/) { return {}; }
std::uint64_t rest_of(const TwoCounts& counts) { return counts[1]; }

std::size_t most_bytes_of(std::monostate /*none*/) { return 0; }
std::size_t most_bytes_of(std::uint64_t count) { return 2 + static_cast<std::size_t>(std::bit_width(count)) / 3; }

void append_count(Printer& /*out*/, std::monostate /*none*/) {}
void append_count(Printer& out, std::uint64_t count) {
  const fmt::format_int digits(count);
  out << '\t' << std::string_view(digits.data(), digits.size());
}

// Returns a count below which no key can be among the `top`.
std::uint64_t least_count_in(Runner& runner, const auto& counts, std::uint64_t top) {
  if (top == 0 || top >= counts.size()) return 1;
  const auto keys_with_count = map_reduce<std::uint64_t, std::uint64_t>(
      [](const auto& pair, auto& emit) { emit(~first_of(pair.value), 1); }, std::plus<>{});
  const RunOptions options{.sorted = true, .memory = runner.options().memory / 2};
  for (const auto& [inverted, keys] : run(runner.cluster().runtime(), keys_with_count, counts, options)) {
    if (keys >= top) return std::max<std::uint64_t>(~inverted, 1);
    top -= keys;
  }
  return 1;
}

template <class Value>
void print_ranked(Runner& runner, OutputFile& output, Result<std::string_view, Value> counts, std::uint64_t top) {
  using Rank = std::pair<std::uint64_t, std::string_view>;  // The count is inverted, to sort descending.
  const auto by_rank = map_only<Rank, decltype(rest_of(Value{}))>(
      [least = least_count_in(runner, counts, top)](const auto& pair, auto& emit) {
        if (first_of(pair.value) >= least) emit({~first_of(pair.value), pair.key}, rest_of(pair.value));
      });
  const auto most_bytes = [](const auto& pair) {
    return pair.key.second.size() + most_bytes_of(~pair.key.first) + most_bytes_of(pair.value) + 1;
  };
  const auto format = [](const auto& pair, Printer& out) {
    out << pair.key.second;
    append_count(out, ~pair.key.first);
    append_count(out, pair.value);
    out << '\n';
  };
  ParallelPrinter printer(output, runner.cluster().runtime(), runner.memory());
  const auto print = [&](const auto& piece) {
    const auto last = top < piece.size() ? std::next(piece.begin(), static_cast<std::ptrdiff_t>(top)) : piece.end();
    top -= std::min<std::uint64_t>(top, piece.size());
    printer.print_pairs(piece.begin(), last, most_bytes, format);
  };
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
