#include "cluster/totals.hpp"

#include <algorithm>
#include <chrono>
#include <vector>

namespace octad::detail {
namespace {

struct RankReport {
  Stats stats;
  std::uint64_t owned_records = 0;
};

double busiest_over_mean(const std::vector<RankReport>& reports, auto load_of) {
  double most = 0;
  double total = 0;
  for (const RankReport& report : reports) {
    most = std::max(most, static_cast<double>(load_of(report)));
    total += static_cast<double>(load_of(report));
  }
  return total == 0 ? 1 : most * static_cast<double>(reports.size()) / total;
}

// Each rank counts by its workers and its time. A rank that starts late or ends early is idle for the rest.
Stats::Breakdown breakdown_of(const std::vector<RankReport>& reports, const Stats& total) {
  using Shares = Stats::Breakdown;
  Shares shares;
  for (const auto& [stats, owned] : reports) {
    const double weight = stats.workers * stats.seconds / (total.workers * total.seconds);
    for (const auto busy : {&Shares::map, &Shares::partition, &Shares::quick_sort, &Shares::merge_sort, &Shares::reduce,
                            &Shares::transfer}) {
      shares.*busy += weight * stats.breakdown.*busy;
      shares.idle -= weight * stats.breakdown.*busy;
    }
  }
  return shares;
}

}  // namespace

void combine_stats(Communicator& communicator, ResultData& result, Duration took) {
  std::vector<RankReport> reports;
  for (const auto& one : communicator.all_gather(std::vector{RankReport{result.stats, result.owned_records}}))
    reports.push_back(one[0]);
  const Stats& busiest = std::ranges::max_element(reports, {}, [](const auto& one) { return one.stats.pairs; })->stats;
  Stats total{.seconds = std::chrono::duration<double>(took).count(),
              .backend = busiest.backend,
              .grouping = busiest.grouping,
              .partitions = result.stats.partitions,
              .ranks = communicator.ranks()};
  for (const auto& [stats, owned] : reports) {
    total.seconds = std::max(total.seconds, stats.seconds);
    total.workers += stats.workers;
    total.peak_bytes = std::max(total.peak_bytes, stats.peak_bytes);
    total.work_seconds += stats.work_seconds;
    for (const auto time : {&Stats::span_seconds, &Stats::lock_seconds})
      total.*time = std::max(total.*time, stats.*time);
    for (const auto count : {&Stats::pairs, &Stats::groups, &Stats::spilled_bytes, &Stats::sent_bytes})
      total.*count += stats.*count;
    using Units = Stats::Units;
    for (const auto kind : {&Units::map, &Units::partition, &Units::quick_sort, &Units::merge_sort, &Units::reduce})
      total.units.*kind += stats.units.*kind;
  }
  total.breakdown = breakdown_of(reports, total);
  total.map_balance = busiest_over_mean(reports, [](const RankReport& one) { return one.stats.pairs; });
  total.reduce_balance = busiest_over_mean(reports, [](const RankReport& one) { return one.owned_records; });
  result.stats = total;
}

}  // namespace octad::detail
