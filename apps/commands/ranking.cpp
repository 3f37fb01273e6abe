#include "commands/ranking.hpp"

#include <fmt/format.h>

#include <functional>
#include <queue>
#include <utility>
#include <variant>
#include <vector>

#include "session.hpp"

namespace octad::apps {
namespace {

// No key with a lower count can be among the `top`.
std::uint64_t least_count_in(const Counts& counts, std::uint64_t top) {
  if (top == 0 || top >= counts.size()) return 0;
  std::priority_queue<std::uint64_t, std::vector<std::uint64_t>, std::greater<>> highest;
  for (const auto& [key, count] : counts) {
    if (highest.size() == top && count <= highest.top()) continue;
    if (highest.size() == top) highest.pop();
    highest.push(count);
  }
  return highest.top();
}

}  // namespace

Option Ranking::top_option() {
  return {"top", 0, "N", "print only the N most frequent",
          [this](std::string_view text) { top_ = parse_number(text, 0); }};
}

void Ranking::print(Session& session, Counts counts) const {
  using Rank = std::pair<std::uint64_t, std::string_view>;  // The count is inverted, to sort descending.
  const auto by_rank =
      map_only<Rank, std::monostate>([least = least_count_in(counts, top_)](const auto& pair, auto& emit) {
        if (pair.value >= least) emit({~pair.value, pair.key}, {});
      });
  const auto ranked = run(session.runtime(), by_rank, std::move(counts), {.sorted = true});
  session.print(ranked, [left = top_](const auto& pair, std::string& text) mutable {
    if (left-- == 0) return false;
    const fmt::format_int count(~pair.key.first);
    text += pair.key.second;
    text += '\t';
    text.append(count.data(), count.size());
    text += '\n';
    return true;
  });
}

}  // namespace octad::apps
