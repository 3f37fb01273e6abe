#pragma once

#include <optional>

namespace octad::apps {

/// The bytes that cut a table's text into cells.
struct Syntax {
  char separator = ',';
  std::optional<char> quote = '"';
  std::optional<char> escape{};   ///< It makes text of a quote, a separator, an LF or itself.
  std::optional<char> comment{};  ///< A line that starts with it is no row.
  bool aligned = false;           ///< Runs of spaces and tabs separate the cells. `separator` is then a space.
};

}  // namespace octad::apps
