#pragma once

#include "graph/flat_graph.hpp"

namespace octad::detail::graph {

/// Solves the balance equations: the fewest firings after which every channel holds as much as before.
void find_steady_state(FlatGraph& graph);
/// The fewest firings after which every filter has, beyond what it will pop, the rest of its window.
void find_start_up(FlatGraph& graph);

}  // namespace octad::detail::graph
