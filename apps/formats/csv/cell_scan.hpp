// Finds where the cells of CSV end, 64 bytes at a time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "formats/csv/syntax.hpp"

namespace octad::apps {

inline constexpr std::size_t cell_window = 4096;
inline constexpr std::size_t rows_at_once = 3;

/// What the last byte that was scanned was. Each member is 0 or 1.
struct ScanState {
  std::uint64_t quoted = 0;
  std::uint64_t row_end = 1;
  std::uint64_t cell_end = 1;
  std::uint64_t blank = 1;    ///< A space, a tab or an LF, where cells are aligned.
  std::uint64_t padding = 0;  ///< One of the spaces that a cell starts with.
  std::uint64_t closing_quote = 0;
  std::uint64_t closing_cr = 0;  ///< A CR after a closing quote.
  std::uint64_t escape = 0;
  std::uint64_t comment = 0;
  std::uint64_t any_quotes = 0;  ///< It is 0 only if no byte so far was a quote.
};

/// Where a scan writes. `cell_ends` needs room for `cell_window` entries, and the others for `rows_at_once` more than
/// the window has bytes.
struct ScanOutput {
  std::uint32_t* cell_ends;  ///< The offset of each separator and LF that ends a cell.
  std::uint32_t* row_ends;   ///< For each such LF, the number of cells up to it.
  /// Is set to 1 for each *odd* row, which has an escape, or a quoted cell that is more than one line between two
  /// quotes. Other entries are left as they are.
  std::uint8_t* odd_rows;
};

struct FoundEnds {
  std::size_t cells = 0;
  std::size_t rows = 0;
};

/// Scans up to `cell_window` bytes, of which the first has the offset `base`.
FoundEnds find_cell_ends(std::string_view window, const Syntax& syntax, ScanState& state, std::uint32_t base,
                         const ScanOutput& output);

/// Returns the length of the longest prefix that is whole rows, as a `Splitter` must.
std::size_t whole_rows(std::string_view bytes, const Syntax& syntax);

}  // namespace octad::apps
