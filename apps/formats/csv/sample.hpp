#pragma once

#include <cstddef>
#include <octad/octad.hpp>
#include <string>
#include <vector>

namespace octad::apps {

struct SampledRow {
  /// The number of cells that hold more than spaces.
  [[nodiscard]] std::size_t filled() const;
  /// The number of cells up to the last filled one.
  [[nodiscard]] std::size_t width() const;

  std::vector<std::string> cells;  ///< In UTF-8.
  std::size_t start = 0;
  std::size_t end = 0;
  bool unclosed = false;
};

/// The rows in a table's first 64 KiB, as one separator cuts them, without the blank ones. The sample grows if it takes
/// more bytes to find a row.
struct Sample {
  /// Throws for a row that does not fit the bound on `memory`.
  Sample(Reader& reader, char cut_at, std::size_t memory);

  /// The share of the rows from `first` on that have as many cells as that row, apart from empty ones at their ends.
  [[nodiscard]] double regularity(std::size_t first) const;

  char separator;
  std::vector<SampledRow> rows;
};

}  // namespace octad::apps
