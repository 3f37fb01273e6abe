#include "formats/csv/row.hpp"

#include <span>
#include <utility>

namespace octad::apps {

// Text after the closing quote is kept, as most CSV readers keep it.
std::string_view Row::unquoted(std::string_view written, std::string& storage) {
  written.remove_prefix(1);
  if (written.find('"') + 1 == written.size()) return written.substr(0, written.size() - 1);
  storage.clear();
  for (;;) {
    const std::size_t quote = std::min(written.find('"'), written.size());
    storage += written.substr(0, quote);
    written.remove_prefix(std::min(quote + 1, written.size()));
    if (!written.starts_with('"')) return storage += written;
    storage += '"';
    written.remove_prefix(1);
  }
}

bool Row::is_blank(std::string_view written) const {
  std::string storage;
  return !unclosed_ && trimmed(written.front() == '"' ? unquoted(written, storage) : written).empty();
}

RowScanner::RowScanner(std::string_view text, char separator)
    : text_(text), separator_(separator), firsts_(std::min(text.size(), cell_window) + 2) {}

RowBatch RowScanner::next() {
  while (taken_ == rows_ && scanned_ != text_.size()) scan_window();
  const bool is_last = taken_ == rows_ && ends_[firsts_[rows_]] + 1U < text_.size();
  if (is_last) {  // The last row has no line end.
    ends_[end_count_] = static_cast<std::uint32_t>(text_.size());
    firsts_[++rows_] = static_cast<std::uint32_t>(end_count_);
  }
  const std::size_t size = std::min(rows_ - taken_, RowBatch::most);
  return {text_.data(), ends_.data(), &firsts_[std::exchange(taken_, taken_ + size)], size,
          is_last && state_.in_quotes};
}

void RowScanner::scan_window() {
  // Keep only the end of the last whole row, and the ends of the next row's cells so far.
  const std::size_t finished = firsts_[rows_];
  end_count_ -= finished;
  if (finished != 0) std::copy_n(ends_.data() + finished, end_count_, ends_.data());
  if (ends_.size() <= end_count_ + cell_window) ends_.resize(2 * end_count_ + cell_window);

  const std::string_view window = text_.substr(scanned_, cell_window);
  const FoundEnds found = find_cell_ends(window, separator_, state_, static_cast<std::uint32_t>(scanned_),
                                         ends_.data() + end_count_, firsts_.data() + 1);
  const auto before = static_cast<std::uint32_t>(end_count_ - 1);
  for (std::uint32_t& first : std::span(firsts_).subspan(1, found.rows)) first += before;
  scanned_ += window.size();
  end_count_ += found.cells;
  rows_ = found.rows;
  taken_ = 0;
}

std::string_view trimmed(std::string_view text) {
  for (std::size_t before = 0; before != text.size();) {
    before = text.size();
    for (const std::string_view space : {" ", "\t", "\xC2\xA0"}) {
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
  const auto needs_quotes = [](char byte) { return byte == ',' || byte == '"' || byte == '\n' || byte == '\r'; };
  if (std::ranges::none_of(cell, needs_quotes)) return void(text += cell);
  text += '"';
  for (const char byte : cell) text.append(byte == '"' ? 2 : 1, byte);
  text += '"';
}

}  // namespace octad::apps
