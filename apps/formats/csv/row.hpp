#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/cell_scan.hpp"

namespace octad::apps {

/// An error in one row. The caller that knows the file and the line adds them to the message.
class BadRow : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A row of CSV.
class Row {
 public:
  /// What a cell holds, and how it was written.
  struct Cell {
    std::string_view text;
    bool is_unclosed = false;  ///< The table ends inside its quotes.
    bool has_tail = false;     ///< More than spaces follow its closing quote. They are part of `text`.
  };

  /// `ends[0]` is the offset at which the previous row ends. The ends of this row's `size` cells follow it.
  Row(const char* text, const std::uint32_t* ends, std::size_t size, const Syntax& syntax)
      : text_(text), ends_(ends), written_cells_(size), syntax_(&syntax) {}

  /// Blanks at the end of an aligned row are no cell.
  [[nodiscard]] std::size_t size() const {
    return written_cells_ - (syntax_->aligned && written_cells_ > 1 && as_written(written_cells_ - 1).empty() ? 1 : 0);
  }
  /// `start` is the offset of the row's first byte in the text, and `end` is that of the next row's.
  [[nodiscard]] std::size_t start() const { return ends_[0] + 1U; }
  [[nodiscard]] std::size_t end() const { return std::size_t{ends_[written_cells_]} + 1; }

  /// Returns a cell without its quotes and escapes. Its text may point into `storage`.
  Cell cell(std::size_t index, std::string& storage) const;
  [[nodiscard]] std::string_view as_written(std::size_t index) const;

  /// Whether the cells from `first` on hold nothing but spaces.
  [[nodiscard]] bool is_blank_from(std::size_t first) const;
  /// Whether it is a comment, or all its cells are blank.
  [[nodiscard]] bool is_void() const;

 private:
  const char* text_;
  const std::uint32_t* ends_;
  std::size_t written_cells_;
  const Syntax* syntax_;
};

/// A batch of consecutive rows.
struct RowBatch {
  static constexpr std::size_t most = 256;

  [[nodiscard]] Row operator[](std::size_t row) const {
    return {text, ends + firsts[row], firsts[row + 1] - firsts[row], *syntax};
  }

  const Syntax* syntax = nullptr;
  const char* text = nullptr;
  const std::uint32_t* ends = nullptr;    ///< The offsets at which cells end, as in `Row`.
  const std::uint32_t* firsts = nullptr;  ///< Each row's first index in `ends`, and then the next row's.
  const std::uint8_t* odd = nullptr;      ///< Whether each row is odd, as `ScanOutput` says.
  std::size_t size = 0;
};

/// Finds the rows of a text that is under 4 GiB, and starts with a row.
class RowScanner {
 public:
  RowScanner(std::string_view text, const Syntax& syntax);

  /// Returns the next batch, which is valid until the next call. It is empty at the end of the text.
  RowBatch next();
  [[nodiscard]] const ScanState& state() const { return state_; }

 private:
  void scan_window();

  std::string_view text_;
  Syntax syntax_;
  ScanState state_;
  std::size_t scanned_ = 0;
  std::vector<std::uint32_t> ends_{~0U};
  std::size_t end_count_ = 1;
  std::vector<std::uint32_t> firsts_;
  std::vector<std::uint8_t> odd_;
  std::size_t rows_ = 0;
  std::size_t taken_ = 0;  // How many of `rows_` have been returned.
};

void for_each_row(std::string_view text, const Syntax& syntax, auto visit) {
  RowScanner scanner(text, syntax);
  for (RowBatch rows = scanner.next(); rows.size != 0; rows = scanner.next()) {
    for (std::size_t row = 0; row < rows.size; ++row) visit(rows[row]);
  }
}

/// Returns the text without outer spaces, tabs and no-break spaces.
std::string_view trimmed(std::string_view text);
/// Returns a cell as a message shows it: shortened, and in quotes.
std::string shown(std::string_view cell);
inline bool needs_quotes(char byte) { return byte == ',' || byte == '"' || byte == '\n' || byte == '\r'; }
/// Appends a cell of CSV, in quotes only if it needs them.
void append_cell(std::string& text, std::string_view cell);

}  // namespace octad::apps
