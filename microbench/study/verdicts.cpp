#include "study/verdicts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

namespace octad::microbench {

WorkloadKind::WorkloadKind(const Measurement& measured) {
  const Stats& stats = measured.stats;
  const Stats::Breakdown& shares = stats.breakdown;
  const double busy = std::max(1 - overhead_of(stats), 1e-9);
  mapping = std::min(shares.map, measured.map_alone_seconds / (stats.seconds * stats.workers)) / busy;
  sorting = (shares.quick_sort + shares.merge_sort) / busy;
  reducing = shares.reduce / busy;
  partitioning = std::max(1 - mapping - sorting - reducing, 0.0);
  using Share = std::pair<double, std::string_view>;
  const auto largest =
      std::max<Share>({{mapping, "map"}, {partitioning, "partition"}, {sorting, "sort"}, {reducing, "reduce"}});
  name = stats.pairs == 0 ? "map" : largest.second;
}

std::string_view GroupingComparison::winner() const {
  if (hash.measured.high_seconds < sort.measured.low_seconds) return "hash";
  return sort.measured.high_seconds < hash.measured.low_seconds ? "sort" : "tie";
}

double GroupingComparison::margin() const {
  const double ratio = sort.measured.stats.seconds / hash.measured.stats.seconds;
  return std::max(ratio, 1 / ratio);
}

double GroupingComparison::auto_gap() const {
  return automatic.measured.stats.seconds / std::min(hash.measured.stats.seconds, sort.measured.stats.seconds) - 1;
}

std::vector<GroupingComparison> comparisons_of(const Study& study) {
  std::vector<GroupingComparison> comparisons;
  for (std::size_t first = 0; first + 2 < study.points.size(); first += 3) {
    comparisons.push_back({study.points[first], study.points[first + 1], study.points[first + 2]});
  }
  return comparisons;
}

std::string_view change_between(const Measurement& before, const Measurement& after) {
  constexpr double negligible = 1.1;
  if (std::min(before.repeats, after.repeats) < 2) return "unclear";
  if (std::max(before.high_seconds, after.high_seconds) <= negligible * std::min(before.low_seconds, after.low_seconds))
    return "same";
  if (after.high_seconds < before.low_seconds) return "faster";
  return before.high_seconds < after.low_seconds ? "slower" : "unclear";
}

std::string verdict_of(const Study& study) {
  std::map<std::string_view, std::size_t> counts;
  std::vector<std::string> parts;
  if (!study.compares) {
    for (const Point& point : study.points) ++counts[WorkloadKind(point.measured).name];
    if (counts.size() == 1) return fmt::format("The stage that takes the most time is {}.", counts.begin()->first);
    for (const auto& [stage, count] : counts) parts.push_back(fmt::format("{} at {}", stage, count));
    return fmt::format("Of {} points, the stage that takes the most time is {}.", study.points.size(),
                       fmt::join(parts, ", "));
  }
  const std::vector<GroupingComparison> comparisons = comparisons_of(study);
  std::map<std::string_view, double> margins;
  double gap = 0;
  for (const GroupingComparison& comparison : comparisons) {
    ++counts[comparison.winner()];
    margins[comparison.winner()] = std::max(margins[comparison.winner()], comparison.margin());
    gap = std::max(gap, comparison.auto_gap());
  }
  const bool is_one = comparisons.size() == 1;
  for (const auto& [winner, count] : counts) {
    const std::string where = is_one ? "" : fmt::format(" at {} of {} points", count, comparisons.size());
    parts.push_back(winner == "tie" ? "hash and sort tie" + where
                                    : fmt::format("{} wins{}, by {}{:.2f} times", winner, where,
                                                  count == 1 ? "" : "up to ", margins[winner]));
  }
  return fmt::format("Verdict: {}. auto is {}{:.0f}% behind the faster.", fmt::join(parts, "; "),
                     is_one ? "" : "at most ", 100 * gap);
}

}  // namespace octad::microbench
