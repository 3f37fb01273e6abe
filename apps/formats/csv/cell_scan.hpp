// Finds where the cells of CSV end, 64 bytes at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace octad::apps {

inline constexpr std::size_t cell_window = 4096;

/// What one stretch of a text hands to the next.
struct ScanState {
  bool in_quotes = false;
  bool quote_may_open = true;  ///< At the start of a cell, or after a closing quote, which a second one escapes.
};

struct FoundEnds {
  std::size_t cells = 0;
  std::size_t rows = 0;
};

/// Scans up to `cell_window` bytes. Writes the offset of each separator and LF outside quotes, plus `base`, to
/// `cell_ends`; and for each such LF, how many cells it has found by then, to `row_ends`. Both need room for a window.
FoundEnds find_cell_ends(std::string_view window, char separator, ScanState& state, std::uint32_t base,
                         std::uint32_t* cell_ends, std::uint32_t* row_ends);

/// A `Splitter`.
std::size_t whole_rows(std::string_view bytes, char separator);

}  // namespace octad::apps
