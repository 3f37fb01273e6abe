// Builds each graph together with a reference interpreter, which takes one item at a time and uses no schedule.
#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <octad/stream.hpp>

namespace octad::test {

/// An interpreter takes one item, fires whatever can then fire, and appends the output. A double can hold the items of
/// every type that the tests use.
using Interpreter = std::function<void(double, std::deque<double>&)>;

template <class In, class Out = In>
struct Modelled {
  stream::Graph<In, Out> graph;
  Interpreter interpreter;
};

template <class Filter>
Modelled<typename Filter::In, typename Filter::Out> modelled(const Filter& filter) {
  using In = typename Filter::In;
  const auto rates = filter.octad_rates();
  typename detail::graph::StateOf<Filter>::Type state{};
  return {filter, [=, window = std::deque<double>()](double item, std::deque<double>& output) mutable {
            window.push_back(item);
            if (std::ssize(window) < rates.window()) return;
            std::size_t popped = 0;
            auto pop = [&] { return In(window.at(popped++)); };
            auto peek = [&](auto index) { return In(window.at(popped + static_cast<std::size_t>(index))); };
            auto push = [&](typename Filter::Out made) { output.push_back(made); };
            filter.octad_work(pop, peek, push, state);
            window.erase(window.begin(), window.begin() + rates.pop.value);
          }};
}

template <class Item>
Modelled<Item> modelled_identity() {
  return {stream::identity<Item>(), [](double item, std::deque<double>& output) { output.push_back(item); }};
}

template <class In, class Between, class Out>
Modelled<In, Out> operator|(const Modelled<In, Between>& first, const Modelled<Between, Out>& second) {
  return {pipeline(first.graph, second.graph),
          [before = first.interpreter, after = second.interpreter](double item, std::deque<double>& output) {
            std::deque<double> between;
            before(item, between);
            for (const double next : between) after(next, output);
          }};
}

struct SplitJoinInterpreter {
  struct Branch {
    std::size_t split_weight;
    std::size_t join_weight;
    Interpreter interpreter;
    std::deque<double> made{};
  };

  void operator()(double item, std::deque<double>& output) {
    split(item);
    while (
        std::ranges::all_of(branches, [](const Branch& branch) { return branch.made.size() >= branch.join_weight; })) {
      for (Branch& branch : branches) {
        for (std::size_t left = branch.join_weight; left != 0; --left, branch.made.pop_front())
          output.push_back(branch.made.front());
      }
    }
  }

  void split(double item) {
    round.push_back(item);
    std::size_t whole = 0;
    for (const Branch& branch : branches) whole += branch.split_weight;
    if (!duplicates && round.size() < whole) return;
    std::size_t next = 0;
    for (Branch& branch : branches) {
      for (std::size_t left = branch.split_weight; left != 0; --left)
        branch.interpreter(round[duplicates ? 0 : next++], branch.made);
    }
    round.clear();
  }

  bool duplicates;
  std::vector<Branch> branches{};
  std::vector<double> round{};
};

/// Makes a split-join. If `split_weights` is empty, the splitter duplicates.
template <class In, class Out>
Modelled<In, Out> modelled_split_join(const std::vector<std::size_t>& split_weights,
                                      const std::vector<std::size_t>& join_weights,
                                      const std::vector<Modelled<In, Out>>& branches) {
  SplitJoinInterpreter interpreter{split_weights.empty()};
  std::vector<stream::Graph<In, Out>> graphs;
  for (std::size_t at = 0; at < branches.size(); ++at) {
    interpreter.branches.push_back(
        {split_weights.empty() ? 1 : split_weights[at], join_weights[at], branches[at].interpreter});
    graphs.push_back(branches[at].graph);
  }
  const auto joiner = stream::round_robin(join_weights);
  return {split_weights.empty() ? split_join(stream::duplicate, joiner, graphs)
                                : split_join(stream::round_robin(split_weights), joiner, graphs),
          interpreter};
}

}  // namespace octad::test
