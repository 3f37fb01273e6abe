#include "graph/schedule.hpp"

#include <algorithm>
#include <numeric>
#include <octad/error.hpp>
#include <string>

#include "graph/tuning.hpp"

namespace octad::detail::graph {
namespace {

[[noreturn]] void throw_too_large() {
  throw Error("the graph's rates balance only in a steady state that, with its start-up, moves more than " +
              std::to_string(tuning::max_graph_items) + " items");
}

std::size_t within_limit(std::size_t count) {
  if (count > tuning::max_graph_items) throw_too_large();
  return count;
}

/// A fraction in lowest terms: one node fires `firings` times for every `per` firings of another.
struct Ratio {
  [[nodiscard]] Ratio times(std::size_t more, std::size_t fewer) const {
    const std::size_t above = firings * within_limit(more);
    const std::size_t below = per * within_limit(fewer);
    const std::size_t common = std::gcd(above, below);
    return {within_limit(above / common), within_limit(below / common)};
  }

  bool operator==(const Ratio&) const = default;

  std::size_t firings = 1;
  std::size_t per = 1;
};

/// Propagates the rates from the graph's input to every node, and throws if two branches disagree at a joiner.
class Balance {
 public:
  explicit Balance(const FlatGraph& graph) : graph_(graph), per_input_(graph.nodes.size()) {
    for (std::size_t node = 1; node < per_input_.size(); ++node) {
      const std::vector<std::size_t>& inputs = graph.nodes[node].inputs;
      per_input_[node] = fed_by(inputs.front());
      for (std::size_t branch = 1; branch < inputs.size(); ++branch) {
        if (fed_by(inputs[branch]) != per_input_[node]) throw Error(conflict(node, branch));
      }
    }
  }

  /// How often each node fires for each item of the graph's input.
  [[nodiscard]] const std::vector<Ratio>& per_input() const { return per_input_; }

 private:
  [[nodiscard]] Ratio fed_by(std::size_t input) const {
    const Channel& channel = graph_.channels[input];
    return per_input_[channel.from].times(channel.push, channel.pop);
  }

  [[nodiscard]] std::string conflict(std::size_t joiner, std::size_t branch) const {
    return "the rates of a split-join cannot balance: for each round of the splitter, " + describe(joiner, 0) +
           " of the joiner, but " + describe(joiner, branch);
  }

  [[nodiscard]] std::string describe(std::size_t joiner, std::size_t branch) const {
    const std::size_t splitter = splitter_of(joiner);
    const std::size_t input = graph_.nodes[joiner].inputs[branch];
    const Ratio rounds = fed_by(input).times(per_input_[splitter].per, per_input_[splitter].firings);
    const std::size_t first = graph_.channels[graph_.nodes[splitter].outputs[branch]].to;
    return "branch " + std::to_string(branch + 1) + " (" + names(first, graph_.channels[input].from) + ") fills " +
           std::to_string(rounds.firings) + (rounds.per != 1 ? '/' + std::to_string(rounds.per) : "") +
           (rounds.firings <= rounds.per ? " round" : " rounds");
  }

  [[nodiscard]] std::size_t splitter_of(std::size_t joiner) const {
    std::size_t node = joiner;
    for (int depth = 1; depth != 0;) {
      const Node::Kind kind = graph_.nodes[--node].kind;
      depth += int{kind == Node::Kind::join} - int{kind == Node::Kind::split || kind == Node::Kind::duplicate};
    }
    return node;
  }

  // Lists the filters of a branch, whose nodes are contiguous from `first` to `last`.
  [[nodiscard]] std::string names(std::size_t first, std::size_t last) const {
    std::vector<std::string_view> seen;
    std::string text;
    for (std::size_t node = first; node <= last; ++node) {
      const Filter* const filter = graph_.nodes[node].filter.get();
      if (filter == nullptr || std::ranges::count(seen, filter->name) != 0) continue;
      text.append(seen.empty() ? "" : ", ").append(filter->name);
      seen.push_back(filter->name);
    }
    return text.empty() ? "identity" : text;
  }

  const FlatGraph& graph_;
  std::vector<Ratio> per_input_;
};

}  // namespace

void find_steady_state(FlatGraph& graph) {
  const Balance balance(graph);
  std::size_t inputs = 1;
  for (const Ratio& ratio : balance.per_input()) inputs = within_limit(std::lcm(inputs, ratio.per));
  for (std::size_t node = 0; const Ratio& ratio : balance.per_input())
    graph.nodes[node++].steady = within_limit(inputs / ratio.per * ratio.firings);
}

void find_start_up(FlatGraph& graph) {
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    for (const std::size_t output : node->outputs) {
      const Channel& channel = graph.channels[output];
      const std::size_t wanted = graph.nodes[channel.to].start_up * channel.pop + channel.peek - channel.pop;
      node->start_up = std::max(node->start_up, within_limit(divide_up(wanted, channel.push)));
    }
  }
  if (!graph.has_room_for(1)) throw_too_large();
}

}  // namespace octad::detail::graph
