#include "predict/replay.hpp"

#include <algorithm>
#include <limits>
#include <set>

namespace octad::microbench {
namespace {

/// Simulates a job's units, scheduled as the runtime would: a free worker takes the most urgent unit that is ready.
class Replay {
 public:
  Replay(const UnitGraph& graph, unsigned workers, double bandwidth)
      : nodes_(graph.nodes), workers_(workers), bandwidth_(bandwidth), dependents_(nodes_.size()) {
    for (std::size_t node = 0; node < nodes_.size(); ++node) {
      missing_.push_back(nodes_[node].after.size());
      for (const std::size_t earlier : nodes_[node].after) dependents_[earlier].push_back(node);
      if (nodes_[node].after.empty()) make_ready(node);
    }
  }

  double seconds() {
    double now = 0;
    for (start_units(); !running_.empty(); start_units()) {
      share_bandwidth();
      const double step = std::ranges::min_element(running_, {}, &Running::time_left)->time_left();
      now += step;
      for (Running& unit : running_) unit.left = unit.time_left() <= step ? 0 : unit.left - step * unit.speed;
      for (const Running& unit : running_) {
        if (unit.left == 0) finish(unit.node);
      }
      std::erase_if(running_, [](const Running& unit) { return unit.left == 0; });
    }
    return now;
  }

 private:
  struct Running {
    [[nodiscard]] double time_left() const { return left / speed; }

    std::size_t node = 0;
    double left = 0;    // The seconds that remain at full speed.
    double demand = 0;  // The bytes a second that the unit moves at full speed.
    double speed = 1;
  };
  static constexpr int join_level = std::numeric_limits<int>::min();

  void make_ready(std::size_t node) {
    ready_.emplace(nodes_[node].kind.empty() ? join_level : nodes_[node].level, node);
  }

  void finish(std::size_t node) {
    for (const std::size_t dependent : dependents_[node]) {
      if (--missing_[dependent] == 0) make_ready(dependent);
    }
  }

  void start_units() {
    while (!ready_.empty() && running_.size() < workers_) {
      const std::size_t index = ready_.extract(ready_.begin()).value().second;
      const UnitGraph::Node& node = nodes_[index];
      node.seconds > 0 ? running_.push_back({index, node.seconds, node.bytes / node.seconds}) : finish(index);
    }
  }

  // The bandwidth is shared with max-min fairness: a unit that wants less than an equal share keeps its speed.
  void share_bandwidth() {
    std::ranges::sort(running_, {}, &Running::demand);
    double left = bandwidth_;
    auto sharers = static_cast<double>(running_.size());
    for (Running& unit : running_) {
      const double granted = std::min(unit.demand, left / sharers--);
      unit.speed = granted < unit.demand ? granted / unit.demand : 1;
      left -= granted;
    }
  }

  const std::vector<UnitGraph::Node>& nodes_;
  unsigned workers_;
  double bandwidth_;
  std::vector<std::vector<std::size_t>> dependents_;
  std::vector<std::size_t> missing_;
  std::set<std::pair<int, std::size_t>> ready_;
  std::vector<Running> running_;
};

}  // namespace

double replay(const UnitGraph& graph, unsigned workers, double bandwidth, unsigned nodes) {
  return graph.serial_seconds + std::max(Replay(graph, workers, bandwidth).seconds(), graph.lock_seconds / nodes);
}

// Partition and quick-sort units read and write each record once, so half of their bytes is the size of the records. A
// job that sorts a single partition has only quick-sort units.
double bytes_sent_by_node(const UnitGraph& graph, unsigned nodes) {
  double partitioned = 0;
  double sorted = 0;
  for (const UnitGraph::Node& unit : graph.nodes) {
    if (unit.kind == "partition") partitioned += unit.bytes / 2;
    if (unit.kind == "quick_sort") sorted += unit.bytes / 2;
  }
  return (partitioned != 0 ? partitioned : sorted) / nodes * (nodes - 1) / nodes;
}

CriticalPath::CriticalPath(const UnitGraph& graph) {
  std::vector<double> ends;
  const auto end_of = [&](std::size_t node) { return ends[node]; };
  for (const UnitGraph::Node& node : graph.nodes) {
    ends.push_back(node.seconds + (node.after.empty() ? 0 : end_of(std::ranges::max(node.after, {}, end_of))));
  }
  const auto last = std::ranges::max_element(ends);
  seconds = graph.serial_seconds + *last;
  for (const auto* node = &graph.nodes[static_cast<std::size_t>(last - ends.begin())];;
       node = &graph.nodes[std::ranges::max(node->after, {}, end_of)]) {
    if (!node->kind.empty()) {
      if (sections.empty() || sections.back().kind != node->kind) sections.push_back({node->kind});
      ++sections.back().units;
      sections.back().seconds += node->seconds;
    }
    if (node->after.empty()) break;
  }
  std::ranges::reverse(sections);
}

}  // namespace octad::microbench
