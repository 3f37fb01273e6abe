// Works out a table's layout from its first bytes: where its data starts, its columns, and what their commas mean.
#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/source.hpp>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv/dialect.hpp"

namespace octad::apps {

struct Layout {
  struct Column {
    std::string name;
    std::size_t cell = 0;
    Commas commas = Commas::unsettled;
    bool doubts_points = false;  ///< Whether "1.234" is read as a decimal, but is as likely to be thousands.
  };

  Syntax syntax{};
  std::size_t data_start = 0;    ///< The offset in bytes of the first row of data.
  std::size_t fewest_cells = 0;  ///< The cells that a row has, unless `short_rows` lets it leave some out.
  std::size_t most_cells = 0;    ///< The most cells that a row may have, not counting empty ones at its end.
  std::size_t usual_cells = 0;   ///< The most that it may have, with those, and not look shifted.
  bool short_rows = false;
  std::vector<std::string> header{};  ///< Its cells as they stand, or none if a repeat could as well be data.
  std::vector<std::string> missing_marks{};
  std::vector<Column> columns{};  ///< The selected columns, in order.
  std::string warning{};
};

/// Peeks at `reader` without consuming anything. Returns nothing for a table without rows, and throws if the selected
/// columns are not there.
std::optional<Layout> find_layout(Reader& reader, const Dialect& dialect, const Selection& selection,
                                  std::size_t memory = SIZE_MAX);

}  // namespace octad::apps
