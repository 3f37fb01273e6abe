// Works out a table's layout from its first bytes: its separator, its header, and what its commas mean.
#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/octad.hpp>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv/number.hpp"

namespace octad::apps {

/// What is known about a table's format before it is read.
struct Dialect {
  std::optional<char> separator{};
  bool has_header = true;
  Commas commas = Commas::unsettled;
};

/// The columns that a command wants.
struct Selection {
  enum class Rest { none, numeric, all };

  std::vector<std::string> names{};
  Rest without_names = Rest::none;
  std::vector<std::string> only_text{};  ///< Those of `names` that are not read as numbers.
};

struct Layout {
  struct Column {
    std::string name;
    std::size_t cell = 0;
    Commas commas = Commas::unsettled;
  };

  char separator = ',';
  std::size_t data_start = 0;     ///< The offset in bytes of the first row of data.
  std::size_t fewest_cells = 0;   ///< The fewest cells that a row may have.
  std::size_t most_cells = 0;     ///< The most cells that a row may have, not counting empty ones at its end.
  std::vector<Column> columns{};  ///< The selected columns, in order. Empty if the table has no rows.
  std::string warning{};
};

/// Peeks at `reader` without consuming anything. Throws if the selected columns are not there.
Layout find_layout(Reader& reader, const Dialect& dialect, const Selection& selection, std::size_t memory = SIZE_MAX);

}  // namespace octad::apps
