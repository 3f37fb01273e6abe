#pragma once

#include <string>
#include <vector>

#include "graph/mapping.hpp"

namespace octad::detail::graph {

/// The single kernel that runs a whole graph. Its source depends on the filters' texts and rates, but not on their
/// other parameters.
struct Kernel {
  static constexpr const char* name = "run_graph";

  explicit Kernel(const Block& block);

  std::string source;                ///< Written in the dialect of jit/dialect.hpp.
  std::vector<std::byte> constants;  ///< The filters' parameters and arrays, and the tables of moves and firings.
  bool uses_doubles = false;
};

}  // namespace octad::detail::graph
