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
  /// `ends[0]` is the offset at which the previous row ends. The ends of this row's `size` cells follow it.
  Row(const char* text, const std::uint32_t* ends, std::size_t size, bool unclosed = false)
      : text_(text), ends_(ends), size_(size), unclosed_(unclosed) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  /// `start` is the offset of the row's first byte in the text, and `end` is that of the next row's.
  [[nodiscard]] std::size_t start() const { return ends_[0] + 1U; }
  [[nodiscard]] std::size_t end() const { return std::size_t{ends_[size_]} + 1; }
  /// Whether the text ended inside one of this row's quotes.
  [[nodiscard]] bool unclosed() const { return unclosed_; }

  /// Returns a cell without its quotes. The result may point into `storage`.
  [[gnu::always_inline]] std::string_view cell(std::size_t index, std::string& storage) const {
    const std::string_view written = as_written(index);
    if (!written.empty() && written.front() == '"') return unquoted(written, storage);
    return written;
  }

  /// Whether the cells from `first` on hold nothing but spaces.
  [[nodiscard]] bool is_blank_from(std::size_t first) const {
    for (std::size_t index = first; index < size_; ++index) {
      const std::string_view written = as_written(index);
      if (!written.empty() && (written.front() > '"' || !is_blank(written))) return false;
    }
    return true;
  }

  [[nodiscard, gnu::always_inline]] std::string_view as_written(std::size_t index) const {
    std::string_view written(text_ + (ends_[index] + 1U), text_ + ends_[index + 1]);
    // Python writes CR CR LF on Windows, unless told not to.
    while (index + 1 == size_ && written.ends_with('\r')) written.remove_suffix(1);
    return written;
  }

 private:
  static std::string_view unquoted(std::string_view written, std::string& storage);
  [[nodiscard]] bool is_blank(std::string_view written) const;

  const char* text_;
  const std::uint32_t* ends_;
  std::size_t size_;
  bool unclosed_;
};

/// A batch of consecutive rows.
struct RowBatch {
  static constexpr std::size_t most = 256;

  [[nodiscard, gnu::always_inline]] Row operator[](std::size_t row) const {
    return {text, ends + firsts[row], firsts[row + 1] - firsts[row], unclosed};
  }

  const char* text = nullptr;
  const std::uint32_t* ends = nullptr;    ///< The offsets at which cells end, as in `Row`.
  const std::uint32_t* firsts = nullptr;  ///< Each row's first index in `ends`, and then the next row's.
  std::size_t size = 0;
  bool unclosed = false;
};

/// Finds the rows of a text that is under 4 GiB, and starts with a row.
class RowScanner {
 public:
  RowScanner(std::string_view text, char separator);

  /// Returns the next batch, which is valid until the next call. It is empty at the end of the text.
  RowBatch next();

 private:
  void scan_window();

  std::string_view text_;
  char separator_;
  ScanState state_;
  std::size_t scanned_ = 0;
  std::vector<std::uint32_t> ends_{~0U};
  std::size_t end_count_ = 1;
  std::vector<std::uint32_t> firsts_;
  std::size_t rows_ = 0;
  std::size_t taken_ = 0;  // How many of `rows_` have been returned.
};

void for_each_row(std::string_view text, char separator, auto visit) {
  RowScanner scanner(text, separator);
  for (RowBatch rows = scanner.next(); rows.size != 0; rows = scanner.next()) {
    for (std::size_t row = 0; row < rows.size; ++row) visit(rows[row]);
  }
}

/// Returns the text without outer spaces, tabs and no-break spaces.
std::string_view trimmed(std::string_view text);
/// Returns a cell as a message shows it: shortened, and in quotes.
std::string shown(std::string_view cell);
/// Appends a cell of CSV, in quotes only if it needs them.
void append_cell(std::string& text, std::string_view cell);

}  // namespace octad::apps
