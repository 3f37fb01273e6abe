// Tells a table's rows of data from its other rows, and finds their cells. data_numbers.cpp reads those as numbers.
#include "formats/csv/data_scanner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

namespace octad::apps {
namespace {

constexpr std::string_view byte_order_mark = "\uFEFF";
constexpr std::string_view quote_advice = "give --quote none if quotes are only text, or --escape if they are escaped";

/// The quote as a number that equals no byte if there is none.
int quote_of(const Syntax& syntax) { return syntax.quote ? static_cast<unsigned char>(*syntax.quote) : -1; }

int byte_at(const char* place) { return static_cast<unsigned char>(*place); }

}  // namespace

DataScanner::DataScanner(std::string_view text, const Layout& layout)
    : text_(text), layout_(layout), scanner_(text, layout.syntax) {
  const Syntax& syntax = layout.syntax;
  std::fill_n(unclear_starts_.begin(), ' ' + 1, true);
  for (const char byte : {syntax.separator, syntax.quote.value_or(' '), syntax.comment.value_or(' '),
                          byte_order_mark.front(), *"\u00A0", *"\u202F"})
    unclear_starts_[static_cast<unsigned char>(byte)] = true;
  if (layout.header.empty() || layout.header.front().empty()) return;
  const std::size_t bytes = std::min(layout.header.front().size(), sizeof header_start_);
  header_start_ = 0;
  std::memcpy(&header_start_, layout.header.front().data(), bytes);
  std::memset(&header_mask_, 0xFF, bytes);
}

bool DataScanner::next() {
  copied_cells_.clear();
  for (size_ = 0; size_ == 0;) {
    if (remarks_.first[Remarks::bad_row]) return false;
    rows_ = scanner_.next();
    if (rows_.size == 0) return false;
    pad_batch();
    pick_rows();
  }
  const Row last = row_at(size_ - 1);
  remarks_.last_row = text_.substr(origin_ + last.start(), last.end() - last.start());
  return true;
}

// A batch at either end of the text is copied, so that no loop over cells has to mind the ends.
void DataScanner::pad_batch() {
  origin_ = 0;
  const std::size_t start = rows_[0].start();
  const std::size_t end = rows_[rows_.size - 1].end();
  if (start >= cell_padding && end + cell_padding <= text_.size()) return;
  padded_text_.assign(cell_padding, '\n').append(text_.substr(start, end - start)).append(cell_padding + 1, '\n');
  padded_ends_.assign(rows_.ends, rows_.ends + rows_.firsts[rows_.size] + 1);
  for (std::uint32_t& cell_end : padded_ends_) cell_end -= static_cast<std::uint32_t>(start);
  origin_ = start;
  rows_.text = padded_text_.data() + cell_padding;
  rows_.ends = padded_ends_.data();
}

void DataScanner::pick_rows() {
  const RowBatch rows = rows_;  // Local copies can stay in registers.
  const int quote = quote_of(layout_.syntax);
  const std::size_t fewest = layout_.syntax.aligned ? SIZE_MAX : layout_.fewest_cells;
  const std::size_t most = layout_.most_cells;
  const std::uint64_t header_start = header_start_;
  const std::uint64_t header_mask = header_mask_;
  std::size_t size = 0;
  for (std::size_t index = 0; index != rows.size; ++index) {
    const std::uint32_t* ends = rows.ends + rows.firsts[index];
    const std::size_t cells = rows.firsts[index + 1] - rows.firsts[index];
    const char* start = rows.text + (ends[0] + 1U);
    start += std::size_t{byte_at(start) == quote};
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, start, sizeof bytes);
    const bool is_odd = rows.odd[index] != 0 || cells < fewest;
    if (is_odd || cells > most || unclear_starts_[bytes & 0xFF] || (bytes & header_mask) == header_start) [[unlikely]] {
      if (!is_data(index)) continue;
      if (is_odd) ends = nullptr;
    }
    ends_[size] = ends;
    picked_[size++] = static_cast<std::uint16_t>(index);
  }
  size_ = size;
}

bool DataScanner::is_data(std::size_t index) {
  const Row row = rows_[index];
  if (row.is_void() || repeats_header(row)) return false;
  try {
    if (rows_.odd[index] != 0) check_quotes(row);
    check_size(row);
    return true;
  } catch (const BadRow& error) {
    remark(Remarks::bad_row, row, error.what());
    return false;
  }
}

// Files that were joined with `cat` each bring their header, and perhaps a byte order mark.
bool DataScanner::repeats_header(const Row& row) {
  const std::vector<std::string>& header = layout_.header;
  if (header.empty() || row.size() < header.size()) return false;
  for (std::size_t index = header.size(); index-- > 1;) {
    if (row.cell(index, storage_).text != header[index]) return false;
  }
  std::string_view first = row.cell(0, storage_).text;
  if (first.starts_with(byte_order_mark)) {
    first.remove_prefix(byte_order_mark.size());
    if (first.size() > 1 && first.front() == layout_.syntax.quote) first = first.substr(1, first.size() - 2);
  }
  return first == header.front() && row.is_blank_from(header.size());
}

void DataScanner::check_quotes(const Row& row) {
  bool spans_lines = false;
  for (std::size_t index = 0; index < row.size(); ++index) {
    const Row::Cell cell = row.cell(index, storage_);
    if (cell.is_unclosed) throw BadRow(fmt::format("a quote is not closed; {}", quote_advice));
    const bool has_line_end = cell.text.find('\n') != std::string_view::npos;
    spans_lines |= has_line_end;
    if (!cell.has_tail) continue;
    const bool is_bad = has_line_end || std::ranges::count(layout_.columns, index, &Layout::Column::cell) != 0;
    if (!is_bad && !is_first(Remarks::quote_tail, row)) continue;
    std::string text =
        fmt::format("text follows the closing quote in {}; {}", shown(row.as_written(index)), quote_advice);
    if (is_bad) throw BadRow(text);
    remark(Remarks::quote_tail, row, std::move(text));
  }

  // Commas are too common in text to show anything.
  const Syntax& syntax = layout_.syntax;
  if (!spans_lines || syntax.separator == ',' || layout_.most_cells < 2 || !is_first(Remarks::rows_in_quotes, row))
    return;
  bool all_fit = true;
  for_each_row(text_.substr(origin_ + row.start(), row.end() - row.start()),
               {.separator = syntax.separator, .quote = std::nullopt, .aligned = syntax.aligned},
               [&](const Row& line) { all_fit &= line.size() == row.size(); });
  if (all_fit) {
    remark(Remarks::rows_in_quotes, row,
           "a quoted cell spans lines that each look like a row; give --quote none if quotes are only text");
  }
}

void DataScanner::check_size(const Row& row) {
  const std::size_t size = row.size();
  const bool is_short = size < layout_.fewest_cells && !layout_.short_rows;
  if (is_short || !row.is_blank_from(layout_.most_cells)) {
    const char separator = layout_.syntax.separator;
    throw BadRow(fmt::format("the row has {} cell{} between {}, but the table has {} columns; {}", size,
                             size == 1 ? "" : "s", separator == '\t' ? "tabs" : shown({&separator, 1}),
                             is_short ? layout_.fewest_cells : layout_.most_cells,
                             is_short ? "see --short-rows, --comment, --skip-last and --quote"
                                      : "see --row-names, --aligned, --comment, --quote and --escape"));
  }
  if (size > layout_.usual_cells && is_first(Remarks::extra_cells, row)) {
    remark(Remarks::extra_cells, row,
           fmt::format("the row has {} cells, where others have {}; if one holds an unquoted separator, the rest were "
                       "read from the wrong columns",
                       size, layout_.usual_cells));
  }
}

ColumnView DataScanner::view_of(std::size_t column) const {
  const std::size_t cell = layout_.columns[column].cell;
  const ScanState& seen = scanner_.state();
  return {rows_.text,
          ends_.data(),
          size_,
          cell,
          seen.any_quotes != 0 ? quote_of(layout_.syntax) : -1,
          cell + 1 >= layout_.fewest_cells};
}

void DataScanner::read_text(std::size_t column, TextColumn& cells) {
  const ColumnView view = view_of(column);
  for (std::size_t row = 0; row != view.rows; ++row)
    cells[row] = view.is_odd(row) ? read_slowly(row, view.cell) : view[row];
}

std::string_view DataScanner::read_slowly(std::size_t row, std::size_t cell) {
  const Row whole = row_at(row);
  if (cell >= whole.size()) return {rows_.text, rows_.text};
  const std::string_view text = whole.cell(cell, storage_).text;
  if (text.data() != storage_.data()) return text;
  const std::string& copy = copied_cells_.emplace_back(cell_padding, ' ').append(text).append(cell_padding, ' ');
  return std::string_view(copy).substr(cell_padding, text.size());
}

void DataScanner::refuse(std::size_t row, std::size_t column, std::string_view cause) {
  remark(Remarks::bad_row, row_at(row), fmt::format("column {}: {}", shown(layout_.columns[column].name), cause));
}

bool DataScanner::is_first(Remarks::Kind kind, const Row& row) const {
  const std::optional<Remarks::Remark>& known = remarks_.first.at(kind);
  return !known || origin_ + row.start() < known->offset;
}

void DataScanner::remark(Remarks::Kind kind, const Row& row, std::string text) {
  if (is_first(kind, row)) remarks_.first.at(kind) = {origin_ + row.start(), std::move(text)};
}

}  // namespace octad::apps
