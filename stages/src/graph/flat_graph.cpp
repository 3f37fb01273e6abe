#include "graph/flat_graph.hpp"

#include <algorithm>

#include "graph/schedule.hpp"
#include "graph/tuning.hpp"

namespace octad::detail::graph {
namespace {

/// Turns a shape's list of elements into nodes and channels.
class Flattener {
 public:
  Flattener(FlatGraph& graph, const Shape& shape) : graph_(graph) {
    connect_output(add(Node::Kind::source), 1);
    for (const Shape::Element& element : shape.elements()) take(element);
    connect_input(add(Node::Kind::sink), {open_channel_, 1}, 1);
  }

 private:
  struct End {
    std::size_t channel;
    std::size_t pop;
  };

  struct OpenSplit {
    std::size_t splitter;
    std::vector<End> ends{};  // One for each branch so far; the last branch is still being built.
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
    graph_.nodes[node].filter = filter;
    const Rates& rates = filter->rates;
    connect_input(node, {open_channel_, static_cast<std::size_t>(rates.pop.value)},
                  static_cast<std::size_t>(rates.window()));
    connect_output(node, static_cast<std::size_t>(rates.push.value));
  }

  void open(Node::Kind kind) {
    open_.push_back({add(kind)});
    connect_input(open_.back().splitter, {open_channel_, 1}, 1);
  }

  void start_branch(const Shape::Element& branch) {
    OpenSplit& split = open_.back();
    if (!split.ends.empty()) split.ends.back().channel = open_channel_;
    connect_output(split.splitter, branch.split_weight);
    split.ends.push_back({open_channel_, branch.join_weight});
  }

  void close() {
    OpenSplit& split = open_.back();
    split.ends.back().channel = open_channel_;
    const std::size_t joiner = add(Node::Kind::join);
    std::size_t joined = 0;
    for (const End& end : split.ends) {
      connect_input(joiner, end, end.pop);
      joined += end.pop;
    }
    connect_output(joiner, joined);
    if (const Node& splitter = graph_.nodes[split.splitter]; splitter.kind == Node::Kind::split) {
      Channel& input = graph_.channels[splitter.inputs.front()];
      input.pop = 0;
      for (const std::size_t output : splitter.outputs) input.pop += graph_.channels[output].push;
      input.peek = input.pop;
    }
    open_.pop_back();
  }

  std::size_t add(Node::Kind kind) {
    graph_.nodes.push_back({kind});
    return graph_.nodes.size() - 1;
  }

  void connect_output(std::size_t node, std::size_t push) {
    open_channel_ = graph_.channels.size();
    graph_.channels.push_back({node, push});
    graph_.nodes[node].outputs.push_back(open_channel_);
  }

  void connect_input(std::size_t node, End end, std::size_t peek) {
    Channel& channel = graph_.channels[end.channel];
    channel = {channel.from, channel.push, node, end.pop, peek};
    graph_.nodes[node].inputs.push_back(end.channel);
  }

  FlatGraph& graph_;
  std::size_t open_channel_ = 0;
  std::vector<OpenSplit> open_;
};

}  // namespace

FlatGraph::FlatGraph(const Shape& shape) : in_bytes(shape.in_bytes()), out_bytes(shape.out_bytes()) {
  const Flattener flattened(*this, shape);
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
