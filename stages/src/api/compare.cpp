#include <algorithm>
#include <array>
#include <iomanip>
#include <locale>
#include <octad/compare.hpp>
#include <octad/detail/stats_json.hpp>
#include <octad/error.hpp>
#include <ostream>
#include <sstream>
#include <vector>

#include "runtime/engine.hpp"

namespace octad {
namespace {

struct Mode {
  Grouping grouping;
  const char* name;
  Comparison::Timing Comparison::*timing;
};

constexpr std::array modes{Mode{Grouping::hash, "hash", &Comparison::hash},
                           Mode{Grouping::sort, "sort", &Comparison::sort},
                           Mode{Grouping::automatic, "auto", &Comparison::automatic}};

// A quick job gets more rounds, for as long as they take this many seconds.
constexpr unsigned least_rounds = 5;
constexpr unsigned most_rounds = 41;
constexpr double ample_seconds = 1;

Comparison::Timing timing_of(std::vector<Stats> runs) {
  std::ranges::sort(runs, {}, &Stats::seconds);
  const Stats& median = runs[runs.size() / 2];
  return {median.seconds, runs.front().seconds, runs.back().seconds, median};
}

const char* verdict_of(const Comparison& found) {
  if (!found.winner) return "tie";
  return *found.winner == Grouping::hash ? "hash" : "sort";
}

/// The caller's stream may have any locale and flags.
std::ostringstream plain_stream() {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  return text;
}

}  // namespace

namespace detail {

// The groupings take turns at going first, since each leaves the caches and the allocator in its own state.
Comparison time_groupings(Runtime& runtime, FunctionRef<Stats(Grouping)> run_with) {
  Comparison found{.machine = engine_of(runtime).machine()};
  std::array<std::vector<Stats>, modes.size()> runs;
  unsigned hash_wins = 0;
  for (double spent = 0;
       found.rounds < least_rounds || found.rounds % 2 == 0 || (spent < ample_seconds && found.rounds < most_rounds);
       ++found.rounds) {
    for (std::size_t turn = 0; turn < modes.size(); ++turn) {
      const std::size_t mode = (found.rounds + turn) % modes.size();
      spent += runs.at(mode).emplace_back(run_with(modes.at(mode).grouping)).seconds;
    }
    hash_wins += runs[0].back().seconds < runs[1].back().seconds ? 1U : 0U;
  }
  for (std::size_t mode = 0; mode < modes.size(); ++mode) found.*modes.at(mode).timing = timing_of(runs.at(mode));
  const bool hash_leads = found.hash.seconds < found.sort.seconds;
  const unsigned upsets = hash_leads ? found.rounds - hash_wins : hash_wins;
  if (upsets <= found.rounds / 8) found.winner = hash_leads ? Grouping::hash : Grouping::sort;
  return found;
}

void throw_different_keys() {
  throw Error(
      "the groupings gave different keys: check that the input can be read again, that map always emits the same, and "
      "that the keys' ==, < and hash agree");
}

}  // namespace detail

void Comparison::write_json(std::ostream& out) const {
  std::ostringstream text = plain_stream();
  text << std::boolalpha << std::setprecision(15);
  for (const Mode& mode : modes) {
    const Timing& timing = this->*mode.timing;
    text << (&mode == modes.data() ? "[\n" : ",\n") << R"({"requested_grouping": ")" << mode.name << R"(", )"
         << detail::json_members(timing.stats) << ",\n "
         << R"("min_seconds": )" << timing.min_seconds << R"(, "max_seconds": )" << timing.max_seconds
         << R"(, "repeats": )" << rounds << R"(, "winner": ")" << verdict_of(*this) << R"(", "verified": )"
         << values_agree.value_or(true) << R"(, "machine": )" << std::quoted(machine)
         << R"(, "version": ")" OCTAD_VERSION R"("})";
  }
  out << text.str() << "\n]\n";
}

std::ostream& operator<<(std::ostream& out, const Comparison& found) {
  std::ostringstream text = plain_stream();
  text << std::fixed << "grouping   median ms     fastest     slowest    peak MiB\n";
  for (const Mode& mode : modes) {
    const Comparison::Timing& timing = found.*mode.timing;
    text << std::left << std::setw(8) << mode.name << std::right << std::setprecision(3);
    for (const double seconds : {timing.seconds, timing.min_seconds, timing.max_seconds})
      text << std::setw(12) << 1e3 * seconds;
    text << std::setprecision(1) << std::setw(12) << static_cast<double>(timing.stats.peak_bytes) / (1 << 20) << '\n';
  }
  const auto [faster, slower] = std::minmax(found.hash.seconds, found.sort.seconds);
  text << "Over " << found.rounds << " rounds, " << std::setprecision(2);
  if (found.winner) {
    text << verdict_of(found) << " is " << slower / faster << " times as fast.";
  } else {
    text << "hash and sort tie.";
  }
  text << " auto takes " << found.automatic.seconds / faster << " times the faster one's time.\n";
  if (found.values_agree == false) text << "Their values differ, as they may if the order of combining matters.\n";
  return out << text.str();
}

}  // namespace octad
