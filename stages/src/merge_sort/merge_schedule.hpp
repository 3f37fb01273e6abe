#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "runtime/buffer_sizes.hpp"

namespace octad::detail {

/// Decides which of a bucket's runs to merge, as they are finished in any order.
///
/// The balanced schedule is a complete tree over the runs' positions. It merges runs of like size, so a record moves
/// log n times, and only neighbours, so it is stable. The greedy one merges whichever two are ready; it is there to
/// be measured against.
template <class SortedRun>
class MergeSchedule {
 public:
  /// Covers the runs from position `index << height` on. A quick-sorted run has height 0.
  struct Node {
    unsigned height = 0;
    std::size_t index = 0;
    auto operator<=>(const Node&) const = default;
  };

  /// Two runs to merge, whose output is then added as `node`. If there is no `right`, `left` is the whole bucket.
  struct Step {
    Node node;
    SortedRun left;
    std::optional<SortedRun> right;
  };

  std::optional<Step> add(Node node, SortedRun run, MergeOrder order) {
    return order == MergeOrder::balanced ? add_balanced(node, std::move(run)) : add_greedily(node, std::move(run));
  }

  /// Says that there are `runs` runs in all, and returns the steps that this makes possible.
  std::vector<Step> close(std::size_t runs, MergeOrder order) {
    runs_ = runs;
    std::vector<Step> steps;
    for (auto& [node, run] : std::exchange(waiting_, {})) {
      if (auto step = add(node, std::move(run), order)) steps.push_back(std::move(*step));
    }
    return steps;
  }

 private:
  std::optional<Step> add_balanced(Node node, SortedRun run) {
    for (; runs_ && ((node.index ^ 1) << node.height) >= *runs_; node = parent_of(node)) {  // It has no sibling.
      if (node.index == 0) return Step{node, std::move(run), std::nullopt};
    }
    auto sibling = waiting_.extract({node.height, node.index ^ 1});
    if (!sibling) return wait(node, std::move(run));
    if (node.index % 2 == 0) return Step{parent_of(node), std::move(run), std::move(sibling.mapped())};
    return Step{parent_of(node), std::move(sibling.mapped()), std::move(run)};
  }

  std::optional<Step> add_greedily(Node node, SortedRun run) {
    if (runs_ == greedy_merges_ + 1) return Step{node, std::move(run), std::nullopt};
    if (waiting_.empty()) return wait(node, std::move(run));
    ++greedy_merges_;
    return Step{node, std::move(waiting_.extract(waiting_.begin()).mapped()), std::move(run)};
  }

  std::nullopt_t wait(Node node, SortedRun run) {
    waiting_.emplace(node, std::move(run));
    return std::nullopt;
  }

  static Node parent_of(Node node) { return {node.height + 1, node.index / 2}; }

  std::map<Node, SortedRun> waiting_;
  std::optional<std::size_t> runs_;
  std::size_t greedy_merges_ = 0;
};

}  // namespace octad::detail
