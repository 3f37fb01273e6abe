// Finds a table's separator and its header, which settle each other.
#pragma once

#include <cstddef>
#include <octad/source.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/csv/dialect.hpp"
#include "formats/csv/sample.hpp"

namespace octad::apps {

/// One way to read a table.
struct Reading {
  Reading(Sample cut, const Dialect& dialect, const Selection& selection);

  /// The header or, in a table without one, the first row.
  [[nodiscard]] const SampledRow& first_row() const { return sample.rows[first]; }
  /// The sampled rows of data.
  [[nodiscard]] std::span<const SampledRow> data() const { return std::span(sample.rows).subspan(first_data); }

  Sample sample;
  std::size_t first = 0;
  std::size_t first_data = 0;
  Names names;            ///< One for each cell of a row of data.
  std::size_t width = 0;  ///< The number of names up to the last that is not blank.
  bool has_columns = false;
  std::string doubt;  ///< A warning about the first row, if another reading would do as well.
};

/// Returns nothing for a table without rows.
std::optional<Reading> best_reading(Reader& reader, const Dialect& dialect, const Selection& selection,
                                    std::size_t memory);

/// Returns the cells that have exactly this name; or else have it apart from case and outer spaces; or else the third,
/// for "#3".
std::vector<std::size_t> cells_named(const std::string& name, const Names& names);

}  // namespace octad::apps
