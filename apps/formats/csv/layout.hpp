// Works out from a file's start how it is laid out: its separator, its header, and what its commas mean.
#pragma once

#include <octad/octad.hpp>
#include <optional>
#include <string>
#include <vector>

#include "formats/csv/number.hpp"

namespace octad::apps {

/// What the user has said of a table.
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
  std::size_t data_start = 0;     ///< In bytes.
  std::size_t fewest_cells = 0;   ///< In a row.
  std::size_t most_cells = 0;     ///< But for empty ones.
  std::vector<Column> columns{};  ///< As selected; none in a file without rows.
  std::string warning{};
};

/// It only peeks at `reader`. Throws if the columns are not there.
Layout find_layout(Reader& reader, const Dialect& dialect, const Selection& selection);

}  // namespace octad::apps
