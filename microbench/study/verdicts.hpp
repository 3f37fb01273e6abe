#pragma once

#include <string_view>
#include <vector>

#include "study/study.hpp"

namespace octad::microbench {

/// Which of the paper's three kinds a workload is, from shares of the time that the workers were busy.
struct WorkloadKind {
  explicit WorkloadKind(const Measurement& measured);

  std::string_view name;  ///< "map", "partition" or "sort".
  double mapping = 0;     ///< Map's own reading and computing, without the grouping that starts in its units.
  double sorting = 0;     ///< Quick-sort and merge-sort.
};

/// Transfer and idle, as a share of all workers' time.
inline double overhead_of(const Stats& stats) { return stats.breakdown.transfer + stats.breakdown.idle; }

/// One point under the three groupings.
struct GroupingComparison {
  const Point& hash;
  const Point& sort;
  const Point& automatic;

  /// "hash" or "sort"; "tie" where their spreads overlap.
  [[nodiscard]] std::string_view winner() const;
  /// The slower one's median over the faster one's.
  [[nodiscard]] double margin() const;
  /// How much longer auto took than the faster one, as a fraction.
  [[nodiscard]] double auto_gap() const;
};

/// Of a study that compares.
std::vector<GroupingComparison> comparisons_of(const Study& study);

}  // namespace octad::microbench
