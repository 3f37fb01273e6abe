#include "graph/flat_graph.hpp"

#include <algorithm>

#include "graph/schedule.hpp"
#include "graph/tuning.hpp"

namespace octad::detail::graph {
namespace {

class Wiring {
 public:
  Wiring(FlatGraph& network, const Shape& shape) : network_(network) {
    lead_from(add(Node::Kind::source), 1);
    for (const Shape::Element& element : shape.elements()) take(element);
    lead_to(add(Node::Kind::sink), {loose_end_, 1}, 1);
  }

 private:
  struct End {
    std::size_t channel;
    std::size_t pop;
  };

  struct OpenSplit {
    std::size_t splitter;
    std::vector<End> ends{};  // The last is of the branch that is being wired.
  };

  void take(const Shape::Element& element) {
    switch (element.kind) {
      case Shape::Element::Kind::filter: return add_filter(element.filter);
      case Shape::Element::Kind::duplicate: return open(Node::Kind::duplicate);
      case Shape::Element::Kind::split: return open(Node::Kind::split);
      case Shape::Element::Kind::branch: return start_branch(element);
      case Shape::Element::Kind::join: return close();
    }
  }

  void add_filter(const std::shared_ptr<const Filter>& filter) {
    const std::size_t node = add(Node::Kind::filter);
    network_.nodes[node].filter = filter;
    const Rates& rates = filter->rates;
    lead_to(node, {loose_end_, static_cast<std::size_t>(rates.pop.value)}, static_cast<std::size_t>(rates.window()));
    lead_from(node, static_cast<std::size_t>(rates.push.value));
  }

  void open(Node::Kind kind) {
    open_.push_back({add(kind)});
    lead_to(open_.back().splitter, {loose_end_, 1}, 1);
  }

  void start_branch(const Shape::Element& branch) {
    OpenSplit& split = open_.back();
    if (!split.ends.empty()) split.ends.back().channel = loose_end_;
    lead_from(split.splitter, branch.split_weight);
    split.ends.push_back({loose_end_, branch.join_weight});
  }

  void close() {
    OpenSplit& split = open_.back();
    split.ends.back().channel = loose_end_;
    const std::size_t joiner = add(Node::Kind::join);
    std::size_t joined = 0;
    for (const End& end : split.ends) {
      lead_to(joiner, end, end.pop);
      joined += end.pop;
    }
    lead_from(joiner, joined);
    if (const Node& splitter = network_.nodes[split.splitter]; splitter.kind == Node::Kind::split) {
      Channel& input = network_.channels[splitter.inputs.front()];
      input.pop = 0;
      for (const std::size_t output : splitter.outputs) input.pop += network_.channels[output].push;
      input.peek = input.pop;
    }
    open_.pop_back();
  }

  std::size_t add(Node::Kind kind) {
    network_.nodes.push_back({kind});
    return network_.nodes.size() - 1;
  }

  void lead_from(std::size_t node, std::size_t push) {
    loose_end_ = network_.channels.size();
    network_.channels.push_back({node, push});
    network_.nodes[node].outputs.push_back(loose_end_);
  }

  void lead_to(std::size_t node, End end, std::size_t peek) {
    Channel& channel = network_.channels[end.channel];
    channel = {channel.from, channel.push, node, end.pop, peek};
    network_.nodes[node].inputs.push_back(end.channel);
  }

  FlatGraph& network_;
  std::size_t loose_end_ = 0;
  std::vector<OpenSplit> open_;
};

}  // namespace

FlatGraph::FlatGraph(const Shape& shape) : in_bytes(shape.in_bytes()), out_bytes(shape.out_bytes()) {
  const Wiring wired(*this, shape);
  find_steady_state(*this);
  find_start_up(*this);
}

double FlatGraph::work(std::size_t steady_states) const {
  double items = 0;
  for (const Node& node : nodes) {
    if (node.filter)
      items +=
          double(node.firings(steady_states)) * double(node.filter->rates.window() + node.filter->rates.push.value);
  }
  return items;
}

bool FlatGraph::has_room_for(std::size_t steady_states) const {
  double items = 0;
  for (const Channel& channel : channels)
    items += double(nodes[channel.from].firings(steady_states)) * double(channel.push);
  return items <= double(tuning::max_graph_items);
}

const Filter* FlatGraph::filter_with_state() const {
  const auto found =
      std::ranges::find_if(nodes, [](const Node& node) { return node.filter && node.filter->has_state(); });
  return found != nodes.end() ? found->filter.get() : nullptr;
}

}  // namespace octad::detail::graph
