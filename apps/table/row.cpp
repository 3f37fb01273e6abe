#include "table/row.hpp"

namespace octad::apps {

// What follows the closing quote is text, as most readers have it.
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
