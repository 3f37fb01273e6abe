#pragma once

#include <cstddef>
#include <octad/octad.hpp>
#include <string>
#include <vector>

namespace octad::apps {

struct SampledRow {
  /// Its cells that hold more than spaces.
  [[nodiscard]] std::size_t filled() const;
  /// Up to the last of those.
  [[nodiscard]] std::size_t width() const;

  std::vector<std::string> cells;  ///< In UTF-8.
  std::size_t start = 0;
  std::size_t end = 0;
  bool unclosed = false;
};

/// The rows that are not blank among a file's first 64 KiB, as one separator cuts them; at least one if there is any.
struct Sample {
  Sample(Reader& reader, char cut_at);

  /// The share of the rows from `first` on that have about its cells.
  [[nodiscard]] double regularity(std::size_t first) const;

  char separator;
  std::vector<SampledRow> rows;
};

}  // namespace octad::apps
