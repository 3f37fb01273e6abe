// What a command knows of a table before it is read.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv/number.hpp"
#include "formats/csv/syntax.hpp"

namespace octad::apps {

/// What the user has said about a table's format.
struct Dialect {
  bool has_header = true;
  Commas commas = Commas::unsettled;
  std::optional<char> separator{};
  Syntax syntax{};  ///< Its separator is chosen for each file.
  std::size_t skip_last = 0;
  bool short_rows = false;
  bool row_names = false;
  std::vector<std::string> missing_marks{};
};

/// The columns that a command wants.
struct Selection {
  enum class Rest { none, numeric, all };

  std::vector<std::string> names{};
  Rest without_names = Rest::none;
};

}  // namespace octad::apps
