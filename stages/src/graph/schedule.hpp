#pragma once

#include "graph/flat_graph.hpp"

namespace octad::detail::graph {

/// Solves the balance equations, to find the fewest firings after which every channel holds as many items as before.
void find_steady_state(FlatGraph& graph);
/// Finds the fewest firings after which every filter's channel holds the items that it peeks at beyond those it pops.
void find_start_up(FlatGraph& graph);

}  // namespace octad::detail::graph
