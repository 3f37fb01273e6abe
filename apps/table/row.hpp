#pragma once

#include <algorithm>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "table/cell_scan.hpp"

namespace octad::apps {

/// What is wrong with a row. Whoever knows its file and line adds them.
class BadRow : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A row of CSV.
class Row {
 public:
  /// `ends[0]` is where the row before ends, and `size` more follow.
  Row(const char* text, const std::uint32_t* ends, std::size_t size, bool unclosed = false)
      : text_(text), ends_(ends), size_(size), unclosed_(unclosed) {}

  [[nodiscard]] std::size_t size() const { return size_; }
  /// Of its first byte in the text, and of the next row's.
  [[nodiscard]] std::size_t start() const { return ends_[0] + 1U; }
  [[nodiscard]] std::size_t end() const { return std::size_t{ends_[size_]} + 1; }
  /// The text ended inside one of its quotes.
  [[nodiscard]] bool unclosed() const { return unclosed_; }

  /// Without its quotes, which may take `storage`.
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

 private:
  [[nodiscard, gnu::always_inline]] std::string_view as_written(std::size_t index) const {
    std::string_view written(text_ + (ends_[index] + 1U), text_ + ends_[index + 1]);
    // Python writes CR CR LF on Windows, unless told not to.
    while (index + 1 == size_ && written.ends_with('\r')) written.remove_suffix(1);
    return written;
  }

  static std::string_view unquoted(std::string_view written, std::string& storage);
  [[nodiscard]] bool is_blank(std::string_view written) const;

  const char* text_;
  const std::uint32_t* ends_;
  std::size_t size_;
  bool unclosed_;
};

/// Calls `visit` with each row of `text`, which is under 4 GiB, and starts with a row.
void for_each_row(std::string_view text, char separator, auto visit) {
  std::vector<std::uint32_t> ends{~0U};  // The end of the last row, then those of this one's cells so far.
  std::vector<std::uint32_t> row_ends(std::min(text.size(), cell_window));
  std::size_t kept = 1;
  ScanState state;
  for (std::size_t at = 0; at < text.size(); at += cell_window) {
    if (ends.size() <= kept + cell_window) ends.resize(2 * kept + cell_window);
    const FoundEnds found = find_cell_ends(text.substr(at, cell_window), separator, state,
                                           static_cast<std::uint32_t>(at), ends.data() + kept, row_ends.data());
    std::size_t first = 0;
    for (std::size_t row = 0; row < found.rows; ++row) {
      const std::size_t last = kept - 1 + row_ends[row];
      visit(Row(text.data(), ends.data() + first, last - first));
      first = last;
    }
    kept += found.cells - first;
    if (first != 0) std::copy_n(ends.data() + first, kept, ends.data());
  }
  if (ends[0] + 1U == text.size()) return;
  ends[kept] = static_cast<std::uint32_t>(text.size());
  visit(Row(text.data(), ends.data(), kept, state.in_quotes));
}

/// Without outer spaces, tabs and no-break spaces.
std::string_view trimmed(std::string_view text);
/// In quotes, and shortened, for a message.
std::string shown(std::string_view cell);
/// Quotes it only if it must.
void append_cell(std::string& text, std::string_view cell);

}  // namespace octad::apps
