#pragma once

#include <string_view>
#include <vector>

#include "study/study.hpp"

namespace octad::microbench {

/// Says which stage dominates a workload, from shares of the time that the workers were busy.
struct WorkloadKind {
  explicit WorkloadKind(const Measurement& measured);

  std::string_view name;    ///< "map", "partition", "sort" or "reduce".
  double mapping = 0;       ///< The share of map's own work, without the grouping that starts in its units.
  double sorting = 0;       ///< The share of quick-sort and merge-sort.
  double reducing = 0;      ///< The share of reduce, with the tables of hash grouping.
  double partitioning = 0;  ///< The rest: emitting, early grouping and partitioning.
};

/// Transfer and idle, as a share of all workers' time.
inline double overhead_of(const Stats& stats) { return stats.breakdown.transfer + stats.breakdown.idle; }

/// One workload, measured under each of the three groupings.
struct GroupingComparison {
  const Point& hash;
  const Point& sort;
  const Point& automatic;

  /// Returns "hash" or "sort", or "tie" if their spreads overlap.
  [[nodiscard]] std::string_view winner() const;
  /// The ratio of the slower median to the faster, of hash and sort.
  [[nodiscard]] double margin() const;
  /// How much longer auto took than the faster of hash and sort, as a fraction.
  [[nodiscard]] double auto_gap() const;
};

/// Groups a study's points in threes. The study must come from `Study::comparing`.
std::vector<GroupingComparison> comparisons_of(const Study& study);

/// Returns "faster" or "slower" if the spreads lie apart, "same" if both lie within a tenth of each other, and else
/// "unclear". A single run has no spread.
std::string_view change_between(const Measurement& before, const Measurement& after);

/// Sums a study up in a sentence or two.
std::string verdict_of(const Study& study);

}  // namespace octad::microbench
