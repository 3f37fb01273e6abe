#pragma once

#include <cstddef>
#include <octad/source.hpp>
#include <span>
#include <string>
#include <vector>

#include "formats/csv/syntax.hpp"

namespace octad::apps {

using Names = std::vector<std::string>;

struct SampledRow {
  /// The number of cells that hold more than spaces.
  [[nodiscard]] std::size_t filled() const;
  /// The number of cells up to the last filled one.
  [[nodiscard]] std::size_t width() const;
  [[nodiscard]] std::size_t size() const { return cells.size(); }
  [[nodiscard]] bool has_number() const;

  Names cells;  ///< In UTF-8.
  std::size_t start = 0;
  std::size_t end = 0;
  bool unclosed = false;
};

/// The rows in a table's first 64 KiB, as one syntax cuts them, without comments, blank rows and a footer. The sample
/// grows if it takes more bytes to find a few rows.
struct Sample {
  /// Starts at the offset `first`. Throws for a first row that does not fit the bound on `memory`.
  Sample(Reader& reader, const Syntax& cut_by, std::size_t first, std::size_t footer_rows, std::size_t memory);

  /// The most common `width` or `size` of a row; of several, the greatest.
  [[nodiscard]] std::size_t usual(std::size_t (SampledRow::*measure)() const) const;

  Syntax syntax;
  std::vector<SampledRow> rows;
};

}  // namespace octad::apps
