// Finds where the cells of CSV end, 64 bytes at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace octad::apps {

inline constexpr std::size_t cell_window = 4096;

/// The state that the scan of one window hands on to the next.
struct ScanState {
  bool in_quotes = false;
  /// A quote may open at the start of a cell, or just after a closing quote, where the two stand for one quote.
  bool quote_may_open = true;
};

struct FoundEnds {
  std::size_t cells = 0;
  std::size_t rows = 0;
};

/// Scans up to `cell_window` bytes. For each separator and LF outside quotes, it writes the offset plus `base` to
/// `cell_ends`. For each such LF, it also writes the number of cells so far to `row_ends`. Both arrays need room for
/// `cell_window` entries.
FoundEnds find_cell_ends(std::string_view window, char separator, ScanState& state, std::uint32_t base,
                         std::uint32_t* cell_ends, std::uint32_t* row_ends);

/// Returns the length of the longest prefix that is whole rows, as a `Splitter` must.
std::size_t whole_rows(std::string_view bytes, char separator);

}  // namespace octad::apps
