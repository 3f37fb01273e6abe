// The pools of task_workloads.hpp that octad's is compared with.
#pragma once

#include <tbb/enumerable_thread_specific.h>
#include <tbb/flow_graph.h>
#include <tbb/parallel_for.h>
#include <tbb/parallel_invoke.h>
#include <tbb/parallel_pipeline.h>
#include <tbb/task_group.h>

#include <deque>
#include <functional>

#include "task_workloads.hpp"

namespace contender {

struct TbbPool {
  using Signal = tbb::flow::continue_msg;

  static void fork(auto f, auto g) { tbb::parallel_invoke(f, g); }

  static void fork_each(std::size_t count, auto f) {
    if (count == 0) return;
    tbb::task_group all;
    for (std::size_t i = 1; i < count; ++i) all.run([&f, i] { f(i); });
    all.run_and_wait([&f] { f(0); });
  }

  static tbb::task_group group() { return {}; }

  static void wavefront(std::size_t side, auto cell) {
    tbb::flow::graph graph;
    std::deque<tbb::flow::continue_node<Signal>> nodes;
    for (std::size_t at = 0; at < side * side; ++at) {
      nodes.emplace_back(graph, [&cell, row = at / side, column = at % side](Signal) { cell(row, column); });
      if (at >= side) tbb::flow::make_edge(nodes[at - side], nodes[at]);
      if (at % side != 0) tbb::flow::make_edge(nodes[at - 1], nodes[at]);
    }
    nodes.front().try_put({});
    graph.wait_for_all();
  }

  static std::uint64_t chain(std::size_t length, auto step) {
    tbb::flow::graph graph;
    std::deque<tbb::flow::function_node<std::uint64_t, std::uint64_t>> nodes;
    std::uint64_t last = 0;
    for (std::size_t at = 0; at < length; ++at) {
      nodes.emplace_back(graph, tbb::flow::unlimited, [&](std::uint64_t value) { return last = step(value); });
      if (at != 0) tbb::flow::make_edge(nodes[at - 1], nodes[at]);
    }
    nodes.front().try_put(0);
    graph.wait_for_all();
    return last;
  }

  static std::uint64_t per_worker_count(std::size_t count) {
    tbb::enumerable_thread_specific<std::uint64_t> sums;
    tbb::parallel_for(std::size_t{0}, count, [&](std::size_t i) { sums.local() += i; });
    return sums.combine(std::plus<>{});
  }

  static void pipeline(auto produce, auto transform, auto consume) {
    const auto source = [&](tbb::flow_control& control) {
      const std::optional<std::uint64_t> item = produce();
      if (!item) control.stop();
      return item.value_or(0);
    };
    tbb::parallel_pipeline(in_flight,
                           tbb::make_filter<void, std::uint64_t>(tbb::filter_mode::serial_in_order, source) &
                               tbb::make_filter<std::uint64_t, std::uint64_t>(tbb::filter_mode::parallel, transform) &
                               tbb::make_filter<std::uint64_t, void>(tbb::filter_mode::serial_in_order, consume));
  }
};

/// Plain calls, which show how much of the time is the workload's own.
struct OneThreadPool {
  struct Group {
    static void run(auto f) { f(); }
    static void wait() {}
  };

  static void fork(auto f, auto g) { f(), g(); }

  static void fork_each(std::size_t count, auto f) {
    for (std::size_t i = 0; i < count; ++i) f(i);
  }

  static Group group() { return {}; }

  static void wavefront(std::size_t side, auto cell) {
    fork_each(side * side, [&](std::size_t at) { cell(at / side, at % side); });
  }

  static std::uint64_t chain(std::size_t length, auto step) {
    std::uint64_t value = 0;
    fork_each(length, [&](std::size_t) { value = step(value); });
    return value;
  }

  static std::uint64_t per_worker_count(std::size_t count) { return count * (count - 1) / 2; }

  static void pipeline(auto produce, auto transform, auto consume) {
    while (const auto item = produce()) consume(transform(*item));
  }
};

}  // namespace contender
