#include "formats/csv/row.hpp"

#include <span>
#include <utility>

namespace octad::apps {

std::string_view Row::as_written(std::size_t index) const {
  std::string_view written(text_ + (ends_[index] + 1U), text_ + ends_[index + 1]);
  // Python writes CR CR LF on Windows, unless told not to.
  while (index + 1 == written_cells_ && written.ends_with('\r')) written.remove_suffix(1);
  if (syntax_->aligned) written.remove_prefix(std::min(written.find_first_not_of(" \t"), written.size()));
  return written;
}

Row::Cell Row::cell(std::size_t index, std::string& storage) const {
  const Syntax& syntax = *syntax_;
  std::string_view rest = as_written(index);
  const std::size_t first = rest.find_first_not_of(' ');
  const bool is_quoted = first != std::string_view::npos && rest[first] == syntax.quote;
  if (is_quoted) rest.remove_prefix(first + 1);
  if (!syntax.escape || rest.find(*syntax.escape) == std::string_view::npos) {
    if (!is_quoted) return {rest};
    if (!rest.empty() && rest.find(*syntax.quote) == rest.size() - 1) return {rest.substr(0, rest.size() - 1)};
  }

  const auto is_special = [&](char byte) {
    return byte == syntax.quote || byte == syntax.escape || byte == syntax.separator || byte == '\n';
  };
  Cell cell{.text = {}, .is_unclosed = is_quoted};
  storage.clear();
  for (std::size_t at = 0; at < rest.size(); ++at) {
    const bool has_next = at + 1 < rest.size();
    const bool is_quote = cell.is_unclosed && rest[at] == syntax.quote;
    if (has_next && (is_quote ? rest[at + 1] == syntax.quote : rest[at] == syntax.escape && is_special(rest[at + 1]))) {
      storage += rest[++at];
    } else if (is_quote) {
      cell.is_unclosed = false;
      cell.has_tail = rest.find_first_not_of(' ', at + 1) != std::string_view::npos;
      if (!cell.has_tail) break;
    } else {
      storage += rest[at];
    }
  }
  cell.text = storage;
  return cell;
}

bool Row::is_blank_from(std::size_t first) const {
  std::string storage;
  for (std::size_t index = first; index < written_cells_; ++index) {
    if (ends_[index] + 1U == ends_[index + 1]) continue;
    if (const Cell read = cell(index, storage); read.is_unclosed || !trimmed(read.text).empty()) return false;
  }
  return true;
}

bool Row::is_void() const { return text_[start()] == syntax_->comment || is_blank_from(0); }

RowScanner::RowScanner(std::string_view text, const Syntax& syntax)
    : text_(text),
      syntax_(syntax),
      firsts_(std::min(text.size(), cell_window) + rows_at_once + 1),
      odd_(firsts_.size()) {}

RowBatch RowScanner::next() {
  while (taken_ == rows_ && scanned_ != text_.size()) scan_window();
  if (taken_ == rows_ && ends_[firsts_[rows_]] + 1U < text_.size()) {  // The last row has no line end.
    ends_[end_count_] = static_cast<std::uint32_t>(text_.size());
    odd_[rows_] = 1;
    firsts_[++rows_] = static_cast<std::uint32_t>(end_count_);
  }
  const std::size_t size = std::min(rows_ - taken_, RowBatch::most);
  const std::size_t first = std::exchange(taken_, taken_ + size);
  return {&syntax_, text_.data(), ends_.data(), &firsts_[first], &odd_[first], size};
}

void RowScanner::scan_window() {
  // Keep only the end of the last whole row, and the ends of the next row's cells so far.
  const std::size_t finished = firsts_[rows_];
  end_count_ -= finished;
  if (finished != 0) std::copy_n(ends_.data() + finished, end_count_, ends_.data());
  if (ends_.size() <= end_count_ + cell_window) ends_.resize(2 * end_count_ + cell_window);
  odd_[0] = odd_[rows_];
  std::fill_n(odd_.begin() + 1, rows_, 0);

  const std::string_view window = text_.substr(scanned_, cell_window);
  const FoundEnds found = find_cell_ends(window, syntax_, state_, static_cast<std::uint32_t>(scanned_),
                                         {ends_.data() + end_count_, firsts_.data() + 1, odd_.data()});
  const auto before = static_cast<std::uint32_t>(end_count_ - 1);
  for (std::uint32_t& first : std::span(firsts_).subspan(1, found.rows)) first += before;
  scanned_ += window.size();
  end_count_ += found.cells;
  rows_ = found.rows;
  taken_ = 0;
}

std::string_view trimmed(std::string_view text) {
  const auto is_plain = [](char byte) { return static_cast<signed char>(byte) > ' '; };
  if (text.empty() || (is_plain(text.front()) && is_plain(text.back()))) return text;
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\u00A0", "\u202F"}) {
      if (text.starts_with(space)) text.remove_prefix(space.size());
      if (text.ends_with(space)) text.remove_suffix(space.size());
    }
  }
  return text;
}

std::string shown(std::string_view cell) {
  constexpr std::size_t longest = 40;
  std::size_t size = std::min(cell.size(), longest);
  while (size != 0 && size < cell.size() && (cell[size] & 0xC0) == 0x80) --size;
  std::string text = "'";
  for (const char byte : cell.substr(0, size)) text += static_cast<unsigned char>(byte) < ' ' ? ' ' : byte;
  return text + (size < cell.size() ? "...'" : "'");
}

void append_cell(std::string& text, std::string_view cell) {
  if (std::ranges::none_of(cell, needs_quotes)) return void(text += cell);
  text += '"';
  for (const char byte : cell) text.append(byte == '"' ? 2 : 1, byte);
  text += '"';
}

}  // namespace octad::apps
