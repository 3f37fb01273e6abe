#pragma once

#include <octad/detail/graph/filter.hpp>
#include <string>

namespace octad::detail::graph {

/// A filter's text in the words of kernel.cl.
struct FilterText {
  /// `number` tells its names from those of the kernel's other bodies.
  FilterText(const Filter& filter, const std::string& number);

  std::string source;
  bool uses_doubles = false;
};

}  // namespace octad::detail::graph
