#include "output/table.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/report.hpp"
#include "study/verdicts.hpp"

namespace octad::microbench {
namespace {

using Row = Table::value_type;

std::string percent(double share) { return fmt::format("{:.1f}%", 100 * share); }

void append(Row& row, const Row& more) { row.insert(row.end(), more.begin(), more.end()); }

Table sweep_table(const Study& study, const Row& names) {
  Table table{names};
  append(table.back(), {"median", "spread", "pairs/s", "map", "partition", "quick-sort", "merge-sort", "reduce",
                        "transfer", "idle", "kind", "verified"});
  for (const Point& point : study.points) {
    const Stats& stats = point.measured.stats;
    const auto& [map, partition, quick_sort, merge_sort, reduce, transfer, idle] = stats.breakdown;
    append(table.emplace_back(point.values),
           {time_text(stats.seconds), spread_of(point.measured),
            fmt::format("{:.1f} M", static_cast<double>(stats.pairs) / stats.seconds / 1e6), percent(map),
            percent(partition), percent(quick_sort), percent(merge_sort), percent(reduce), percent(transfer),
            percent(idle), std::string(WorkloadKind(point.measured).name), point.measured.verified ? "yes" : "NO"});
  }
  return table;
}

Table comparison_table(const Study& study, const Row& names) {
  Table table{Row(names.begin(), names.end() - 1)};
  append(table.back(), {"hash", "spread", "peak", "sort", "spread", "peak", "auto", "spread", "peak", "winner",
                        "auto's gap", "verified"});
  for (const GroupingComparison& comparison : comparisons_of(study)) {
    Row& row = table.emplace_back(comparison.hash.values.begin(), comparison.hash.values.end() - 1);
    bool verified = true;
    for (const Point* point : {&comparison.hash, &comparison.sort, &comparison.automatic}) {
      append(row, {time_text(point->measured.stats.seconds), spread_of(point->measured),
                   fmt::format("{:.1f} MiB", static_cast<double>(point->measured.stats.peak_bytes) / (1 << 20))});
      verified = verified && point->measured.verified;
    }
    append(row,
           {comparison.winner() == "tie" ? "tie" : fmt::format("{} {:.2f}x", comparison.winner(), comparison.margin()),
            fmt::format("{:+.1f}%", 100 * comparison.auto_gap()), verified ? "yes" : "NO"});
  }
  return table;
}

}  // namespace

std::string spread_of(const Measurement& measured) {
  const auto from_median = [&](double seconds) { return 100 * std::abs(seconds / measured.stats.seconds - 1); };
  return fmt::format("-{:.0f}% +{:.0f}%", from_median(measured.low_seconds), from_median(measured.high_seconds));
}

Table table_of(const Study& study) {
  Row names;
  for (const Axis& axis : study.axes) names.push_back(axis.name);
  return study.compares ? comparison_table(study, names) : sweep_table(study, names);
}

std::string aligned(const Table& table) {
  std::vector<std::size_t> widths(table.front().size());
  for (const Row& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : table) {
    for (std::size_t i = 0; i < row.size(); ++i) text += fmt::format("{:>{}}", row[i], widths[i] + (i != 0 ? 2 : 0));
    text += '\n';
  }
  return text;
}

std::string time_text(double seconds) {
  const bool whole = seconds >= 1;
  const double amount = whole ? seconds : 1000 * seconds;
  const int decimals = 3 - (amount >= 1 ? 1 : 0) - (amount >= 10 ? 1 : 0) - (amount >= 100 ? 1 : 0);
  return fmt::format("{:.{}f} {}", amount, decimals, whole ? "s" : "ms");
}

std::string report_of(const Point& point) {
  const Measurement& measured = point.measured;
  const WorkloadKind kind(measured);
  return fmt::format(
      "{}\nMedian of {}: {} (from {} to {}). The result {} a serial computation's.\n"
      "Overhead (transfer + idle): {}\n"
      "This workload is {}-dominated. Of the busy time, map's own work takes {:.0f}%, emitting and partitioning "
      "{:.0f}%,\n"
      "sorting and merging {:.0f}%, and reduce with its tables {:.0f}%.\n",
      apps::stats_table(measured.stats), measured.repeats, time_text(measured.stats.seconds),
      time_text(measured.least_seconds), time_text(measured.most_seconds),
      measured.verified ? "equals" : "DIFFERS FROM", percent(overhead_of(measured.stats)), kind.name,
      100 * kind.mapping, 100 * kind.partitioning, 100 * kind.sorting, 100 * kind.reducing);
}

}  // namespace octad::microbench
