#pragma once

#include <octad/detail/graph/filter.hpp>
#include <string>

namespace octad::detail::graph {

/// A filter's text, translated into C that uses the macros of kernel.cl.
struct FilterText {
  /// `number` is appended to the filter's names, to keep them apart from those of the kernel's other filters.
  FilterText(const Filter& filter, const std::string& number);

  std::string source;
  bool uses_doubles = false;
};

}  // namespace octad::detail::graph
