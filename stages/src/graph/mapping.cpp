#include "graph/mapping.hpp"

#include <algorithm>
#include <bit>
#include <octad/error.hpp>
#include <string>

#include "graph/tuning.hpp"

namespace octad::detail::graph {
namespace {

/// This function must match `PADDED` in kernel.cl.
std::size_t padded(std::size_t items) { return items + items / 32; }

bool fits_block(const FlatGraph& graph, const Layout& layout, std::size_t executions, const BlockLimits& limits) {
  return SharedArrays(graph, layout, executions).bytes <= std::min(limits.shared_bytes, tuning::graph_shared_bytes);
}

Layout layout_for(const FlatGraph& graph, const BlockLimits& limits, const stream::Mapping& wanted) {
  if (const Filter* const filter = graph.filter_with_state())
    throw Error(
        std::string("the filter ").append(filter->name).append(" has state, so its graph runs only on the CPU"));
  if (wanted.steady_states != 0) return {graph, wanted.steady_states};
  const unsigned executions = wanted.executions != 0 ? wanted.executions : tuning::min_block_executions;
  return Layout::chosen(
      graph,
      [&](const Layout& layout) {
        return layout.steady_states * (graph.pop() + graph.push()) >= tuning::min_execution_items;
      },
      [&](const Layout& layout) { return fits_block(graph, layout, executions, limits); });
}

unsigned choose_executions(const Block& block, const BlockLimits& limits) {
  const auto fit = [&](std::size_t executions) {
    const std::size_t least_threads =
        executions * std::max(block.mapping.compute_threads, 1U) + std::max(block.mapping.memory_threads, 1U);
    return least_threads <= limits.threads && fits_block(block.graph, block.layout, executions, limits);
  };
  unsigned executions = tuning::graph_warp_threads;
  while (executions > 1 && !fit(executions)) executions /= 2;
  return executions;
}

/// Gives an execution as many threads as it has firings that can run at once, rounded up to a power of two, as far as
/// the block has room.
unsigned choose_compute_threads(const Block& block, const BlockLimits& limits) {
  std::size_t widest = block.layout.levels.empty() ? block.layout.output.size() : 1;
  for (const Level& level : block.layout.levels) {
    std::size_t firings = 0;
    for (const Step& step : level.steps) firings += step.needs.input_items.size();
    widest = std::max(widest, firings);
  }
  const unsigned others = block.mapping.memory_threads != 0 ? block.mapping.memory_threads : limits.threads / 4 + 1;
  const unsigned room = std::min(tuning::max_compute_threads, limits.threads - std::min(others, limits.threads));
  const std::size_t each = std::bit_floor(std::max(room / block.mapping.executions, 1U));
  return static_cast<unsigned>(std::min(std::bit_ceil(widest), each));
}

/// Chooses whole warps of memory threads, and enough that each has no more items to move than a compute thread has to
/// work on.
unsigned choose_memory_threads(const Block& block, const BlockLimits& limits) {
  const std::size_t count = block.layout.steady_states;
  const auto moved = double(count * (block.graph.pop() + block.graph.push()));
  const auto even = static_cast<std::size_t>(double(block.threads()) * moved / (moved + block.graph.work(count)));
  const std::size_t wanted =
      std::min<std::size_t>(round_up(even + 1, tuning::graph_warp_threads), tuning::max_memory_threads);
  return static_cast<unsigned>(block.threads() < limits.threads ? std::min(wanted, limits.threads - block.threads())
                                                                : 1);
}

void require_room(const Block& block, const BlockLimits& limits) {
  const stream::Mapping& mapping = block.mapping;
  const std::string executions =
      std::to_string(mapping.executions) + (mapping.executions == 1 ? " execution" : " executions");
  if (block.threads() > limits.threads) {
    throw Error(executions + " of " + std::to_string(mapping.compute_threads) + " compute threads, and " +
                std::to_string(mapping.memory_threads) + " memory threads, do not fit a block of " +
                std::to_string(limits.threads));
  }
  const std::size_t bytes = SharedArrays(block.graph, block.layout, mapping.executions).bytes;
  if (bytes > limits.shared_bytes) {
    throw Error("the graph does not fit: it needs " + std::to_string(bytes) + " bytes of shared memory for " +
                executions + ", and a block has " + std::to_string(limits.shared_bytes));
  }
}

}  // namespace

Block::Block(const FlatGraph& flat_graph, const BlockLimits& limits, const stream::Mapping& wanted)
    : graph(flat_graph), layout(layout_for(flat_graph, limits, wanted)), mapping(wanted) {
  mapping.steady_states = static_cast<unsigned>(layout.steady_states);
  if (mapping.executions == 0) mapping.executions = choose_executions(*this, limits);
  if (mapping.compute_threads == 0) mapping.compute_threads = choose_compute_threads(*this, limits);
  if (mapping.memory_threads == 0) mapping.memory_threads = choose_memory_threads(*this, limits);
  require_room(*this, limits);
}

SharedArrays::SharedArrays(const FlatGraph& graph, const Layout& layout, std::size_t executions)
    : arriving_items(padded(graph.window(executions * layout.steady_states))),
      leaving_items(padded(executions * layout.output.size())),
      buffer_words(executions * layout.bytes / sizeof(std::uint64_t)),
      bytes(round_up(arriving_items * graph.in_bytes, cache_line) +
            round_up(leaving_items * graph.out_bytes, cache_line) +
            round_up(buffer_words * sizeof(std::uint64_t), cache_line)) {}

}  // namespace octad::detail::graph
