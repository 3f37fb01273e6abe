#include "study/verdicts.hpp"

#include <algorithm>

namespace octad::microbench {

// The paper counts sorting inside small partitions as partition-dominated. A workload is sort-dominated only if it also
// merges.
WorkloadKind::WorkloadKind(const Measurement& measured) {
  constexpr double least_merging = 0.1;
  const Stats& stats = measured.stats;
  const Stats::Breakdown& shares = stats.breakdown;
  const double busy = std::max(1 - overhead_of(stats), 1e-9);
  mapping = std::min(shares.map, measured.map_alone_seconds / (stats.seconds * stats.workers)) / busy;
  sorting = (shares.quick_sort + shares.merge_sort) / busy;
  if (mapping > 0.5 || stats.pairs == 0) {
    name = "map";
  } else {
    name = sorting > 0.5 && shares.merge_sort / busy > least_merging ? "sort" : "partition";
  }
}

std::string_view GroupingComparison::winner() const {
  if (hash.measured.most_seconds < sort.measured.least_seconds) return "hash";
  return sort.measured.most_seconds < hash.measured.least_seconds ? "sort" : "tie";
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

}  // namespace octad::microbench
