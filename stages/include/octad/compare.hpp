// Finds out whether your own job should group its keys by hashing or by sorting.
//
//     const octad::Comparison found = octad::compare(runtime, job, input, {.sorted = true});
//     std::cout << found;
#pragma once

#include <iosfwd>
#include <octad/detail/agreement.hpp>
#include <octad/detail/function_ref.hpp>
#include <octad/run.hpp>
#include <optional>
#include <string>

namespace octad {

struct Comparison {
  struct Timing {
    double seconds = 0;  ///< The median.
    double min_seconds = 0;
    double max_seconds = 0;
    Stats stats{};  ///< Those of the median run.
  };

  /// Writes a point for each grouping, which `octad-microbench report` and `diff` can read.
  void write_json(std::ostream& out) const;
  /// Prints a table, and the verdict.
  friend std::ostream& operator<<(std::ostream& out, const Comparison& found);

  Timing hash{};
  Timing sort{};
  Timing automatic{};
  std::optional<Grouping> winner{};    ///< None for a tie, in which neither was faster in nearly every round.
  std::optional<bool> values_agree{};  ///< Empty for values without `==`.
  unsigned rounds = 0;
  std::string machine{};
};

namespace detail {

Comparison time_groupings(Runtime& runtime, FunctionRef<Stats(Grouping)> run_with);
[[noreturn]] void throw_different_keys();

}  // namespace detail

/// Runs `job` under each grouping in turn, for five or more rounds after a first that compares their results. So the
/// input must be one that can be read again. Throws if the results' keys differ.
template <class Job, class Input>
Comparison compare(Runtime& runtime, const Job& job, Input&& input, const RunOptions& options = {}) {
  const auto feeds = detail::checked_input(std::forward<Input>(input));
  const auto run_with = [&](Grouping grouping) {
    RunOptions chosen = options;
    chosen.grouping = grouping;
    return detail::run_input(runtime, job, feeds, chosen, detail::NoConsumer{});
  };
  std::optional<bool> values_agree;
  {
    const auto hashed = run_with(Grouping::hash);
    const auto expected = detail::in_key_order(runtime, hashed);
    for (const Grouping grouping : {Grouping::sort, Grouping::automatic}) {
      const auto other = run_with(grouping);
      const auto found = detail::in_key_order(runtime, other);
      if (!detail::have_same_keys(expected, found)) detail::throw_different_keys();
      if (values_agree.value_or(true)) values_agree = detail::have_same_values(expected, found);
    }
  }
  Comparison found = detail::time_groupings(runtime, [&](Grouping grouping) { return run_with(grouping).stats(); });
  found.values_agree = values_agree;
  return found;
}

}  // namespace octad
