#pragma once

#include "graph/network.hpp"

namespace octad::detail::streams {

/// Solves the balance equations: the fewest firings after which every channel holds as much as before.
void find_steady_state(Network& network);
/// The fewest firings after which every filter has, beyond what it will pop, the rest of its window.
void find_start_up(Network& network);

}  // namespace octad::detail::streams
