#include <octad/detail/graph/shape.hpp>
#include <octad/error.hpp>
#include <string>
#include <utility>

#include "graph/layout.hpp"
#include "graph/tuning.hpp"

namespace octad::detail::graph {
namespace {

[[noreturn]] void throw_filter_error(const Filter& filter, const std::string& fault) {
  throw Error(std::string("the filter ").append(filter.name).append(fault));
}

std::string items_text(std::int64_t count) { return std::to_string(count) + (count == 1 ? " item" : " items"); }

bool is_rate(auto items) { return items >= 1 && std::cmp_less_equal(items, tuning::max_graph_items); }
std::string range_of_rates() { return "from 1 to " + std::to_string(tuning::max_graph_items); }

void check_rates(const Filter& filter) {
  const Rates& rates = filter.rates;
  for (const auto& [verb, items] : {std::pair(" pops ", rates.pop.value), std::pair(" peeks at ", rates.window()),
                                    std::pair(" pushes ", rates.push.value)}) {
    if (!is_rate(items))
      throw_filter_error(filter, verb + items_text(items) + ", but a rate must be " + range_of_rates());
  }
  if (rates.window() < rates.pop.value)
    throw_filter_error(
        filter, " pops " + items_text(rates.pop.value) + ", so it cannot peek at only " + items_text(rates.window()));
}

std::size_t weight_of(const RoundRobin& turns, std::size_t branch, std::size_t branches) {
  if (turns.weights.size() != 1 && turns.weights.size() != branches) {
    throw Error("a round-robin has " + std::to_string(turns.weights.size()) + " weights for " +
                std::to_string(branches) + " branches");
  }
  const std::size_t weight = turns.weights[turns.weights.size() == 1 ? 0 : branch];
  if (!is_rate(weight))
    throw Error("a round-robin's weight must be " + range_of_rates() + ", not " + std::to_string(weight));
  return weight;
}

}  // namespace

void Filter::fail_to_pop() const { throw_filter_error(*this, " pops more than its " + items_text(rates.pop.value)); }

void Filter::fail_to_peek(std::int64_t index, std::int64_t popped) const {
  throw_filter_error(*this, " calls peek(" + std::to_string(index) + ") after popping " + std::to_string(popped) +
                                " of its window of " + items_text(rates.window()));
}

void Filter::fail_to_push(std::int64_t items) const {
  if (items > rates.push.value) throw_filter_error(*this, " pushes more than its " + items_text(rates.push.value));
  throw_filter_error(*this, " pushes only " + std::to_string(items) + " of its " + items_text(rates.push.value));
}

Shape::Shape(std::shared_ptr<const Filter> filter) : in_bytes_(filter->in_bytes), out_bytes_(filter->out_bytes) {
  check_rates(*filter);
  elements_.push_back({Element::Kind::filter, std::move(filter)});
}

Shape::Shape(const Splitter& splitter, const RoundRobin& joiner, std::span<const Shape* const> branches) {
  if (branches.empty()) throw Error("a split-join needs a branch");
  in_bytes_ = branches.front()->in_bytes_;
  elements_.push_back({splitter.duplicates ? Element::Kind::duplicate : Element::Kind::split});
  for (std::size_t branch = 0; branch < branches.size(); ++branch) {
    elements_.push_back({.kind = Element::Kind::branch,
                         .split_weight = weight_of(splitter.turns, branch, branches.size()),
                         .join_weight = weight_of(joiner, branch, branches.size())});
    append(*branches[branch]);
  }
  elements_.push_back({Element::Kind::join});
}

void Shape::append(const Shape& next) {
  elements_.insert(elements_.end(), next.elements_.begin(), next.elements_.end());
  out_bytes_ = next.out_bytes_;
}

stream::Schedule Shape::schedule() const {
  const FlatGraph graph(*this);
  stream::Schedule schedule{graph.overlap(), graph.pop(), graph.push(), Layout(graph, 1).bytes};
  for (const Node& node : graph.nodes) {
    if (node.filter) schedule.filters.push_back({std::string(node.filter->name), node.start_up, node.steady});
  }
  return schedule;
}

}  // namespace octad::detail::graph
