#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/columns.hpp"
#include "formats/csv/layout.hpp"
#include "formats/csv/row.hpp"

namespace octad::apps {

/// What a scan has to say about the rows. Offsets are those of a row's start in the text.
struct Remarks {
  /// A bad row is an error, and the others are warnings.
  enum Kind : std::uint8_t { bad_row, quote_tail, rows_in_quotes, extra_cells, doubtful_point, kinds };

  struct Remark {
    std::size_t offset;
    std::string text;
  };
  struct Currency {
    std::size_t offset;
    std::size_t column;
    std::string sign;
  };

  std::array<std::optional<Remark>, kinds> first{};
  std::vector<Currency> currencies{};  ///< Where each column first has each sign.
  std::string_view last_row{};
};

/// Reads the rows of data in a part of a table, a batch at a time and column by column. It passes over comments, blank
/// rows and repeats of the header, and ends with the batch that has a bad row.
class DataScanner {
 public:
  DataScanner(std::string_view text, const Layout& layout);

  /// Moves to the next batch, or returns false. What was read from the last one is then no longer valid.
  bool next();
  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] std::size_t columns() const { return layout_.columns.size(); }

  // A `column` is one of the layout's.
  void read_text(std::size_t column, TextColumn& cells);
  void read_numbers(std::size_t column, NumberColumn& numbers);
  /// A missing value becomes NaN.
  void read_doubles(std::size_t column, std::span<double> numbers);
  /// Makes a row of the batch a bad row.
  void refuse(std::size_t row, std::size_t column, std::string_view cause);

  [[nodiscard]] const Remarks& remarks() const { return remarks_; }

 private:
  void pad_batch();
  void pick_rows();
  bool is_data(std::size_t index);
  [[nodiscard]] bool repeats_header(const Row& row);
  void check_quotes(const Row& row);
  void check_size(const Row& row);
  [[nodiscard]] ColumnView view_of(std::size_t column) const;
  std::string_view read_slowly(std::size_t row, std::size_t cell);
  std::string_view numeric_text(const ColumnView& cells, std::size_t row);
  void check_points(const ColumnView& cells, std::size_t column);
  template <auto read>
  auto read_in_full(std::size_t row, std::size_t column, std::string_view cell);
  [[nodiscard]] Row row_at(std::size_t row) const { return rows_[picked_[row]]; }
  [[nodiscard]] bool is_first(Remarks::Kind kind, const Row& row) const;
  void remark(Remarks::Kind kind, const Row& row, std::string text);

  std::string_view text_;
  const Layout& layout_;
  RowScanner scanner_;
  Remarks remarks_;
  // A row needs a closer look if its first cell starts with one of these bytes, or as the header's does.
  std::array<bool, 256> unclear_starts_{};
  std::uint64_t header_start_ = 1;
  std::uint64_t header_mask_ = 0;

  RowBatch rows_;
  std::size_t origin_ = 0;  // The offset of `rows_.text` in the text.
  std::string padded_text_;
  std::vector<std::uint32_t> padded_ends_;
  std::size_t size_ = 0;
  std::array<std::uint16_t, RowBatch::most> picked_{};       // The rows of data among `rows_`.
  std::array<const std::uint32_t*, RowBatch::most> ends_{};  // Their cells' ends, or null for an odd row.
  std::string storage_;
  std::deque<std::string> copied_cells_;
};

}  // namespace octad::apps
