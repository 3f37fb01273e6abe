// A reference parser of CSV, which reads one byte at a time.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "formats/csv/row.hpp"

namespace octad::test {

using Table = std::vector<std::vector<std::string>>;

/// Stands for a cell that the text ends in.
inline constexpr std::string_view unclosed_cell = "unclosed";

class CsvModel {
 public:
  CsvModel(std::string_view text, const apps::Syntax& syntax) : rest_(text), syntax_(syntax) {
    while (!rest_.empty()) {
      rest_.front() == syntax.comment ? skip(rest_.find('\n')) : take_row();
      if (rest_.empty()) break;
      skip(1);
      whole = text.size() - rest_.size();
    }
  }

  Table rows;
  std::size_t whole = 0;  ///< The length of the rows that have a line end.

 private:
  void skip(std::size_t bytes) { rest_.remove_prefix(std::min(bytes, rest_.size())); }
  [[nodiscard]] bool separates(char byte) const {
    return byte == syntax_.separator || (syntax_.aligned && byte == '\t');
  }

  [[nodiscard]] bool starts_with_escape(std::string_view text) const {
    return text.size() > 1 && text[0] == syntax_.escape &&
           (text[1] == syntax_.quote || text[1] == syntax_.escape || text[1] == syntax_.separator || text[1] == '\n');
  }

  void take_row() {
    std::vector<std::string>& cells = rows.emplace_back();
    for (;; skip(1)) {
      if (syntax_.aligned) skip(rest_.find_first_not_of(" \t"));
      const std::string_view before = rest_;
      std::string cell = take_cell();
      const bool is_last = rest_.empty() || rest_.front() == '\n';
      const bool is_blank = before.find_first_not_of('\r') >= before.size() - rest_.size();
      if (!(syntax_.aligned && is_last && is_blank) || cells.empty()) cells.push_back(std::move(cell));
      if (is_last) return;
    }
  }

  std::string take_cell() {
    const std::size_t first = syntax_.separator == ' ' ? 0 : rest_.find_first_not_of(' ');
    if (first >= rest_.size() || rest_[first] != syntax_.quote) return unescaped(take_bare());
    std::string cell;
    for (skip(first + 1); !rest_.empty(); skip(1)) {
      const char byte = rest_.front();
      if (byte == syntax_.quote || starts_with_escape(rest_)) skip(1);
      if (byte == syntax_.quote && !rest_.starts_with(byte)) {
        const std::string_view tail = take_bare();
        return tail.find_first_not_of(' ') == std::string_view::npos ? cell : cell + unescaped(tail);
      }
      cell += rest_.front();
    }
    return std::string(unclosed_cell);
  }

  std::string_view take_bare() {
    std::size_t size = 0;
    for (; size < rest_.size() && rest_[size] != '\n' && !separates(rest_[size]); ++size) {
      const bool escapes = rest_[size] == syntax_.escape && size + 1 < rest_.size();
      if (escapes && !(syntax_.comment && rest_[size + 1] == '\n')) ++size;
    }
    const std::string_view written = rest_.substr(0, size);
    skip(size);
    return rest_.empty() || rest_.front() == '\n' ? written.substr(0, written.find_last_not_of('\r') + 1) : written;
  }

  [[nodiscard]] std::string unescaped(std::string_view written) const {
    std::string text;
    for (; !written.empty(); written.remove_prefix(1)) {
      if (starts_with_escape(written)) written.remove_prefix(1);
      text += written.front();
    }
    return text;
  }

  std::string_view rest_;
  apps::Syntax syntax_;
};

/// Appends the rows that octad's own parser finds, in the model's form.
inline void append_rows(Table& table, std::string_view text, const apps::Syntax& syntax) {
  std::string storage;
  apps::for_each_row(text, syntax, [&](const apps::Row& row) {
    if (text[row.start()] == syntax.comment) return;
    auto& cells = table.emplace_back();
    for (std::size_t index = 0; index < row.size(); ++index) {
      const apps::Row::Cell cell = row.cell(index, storage);
      cells.emplace_back(cell.is_unclosed ? unclosed_cell : cell.text);
    }
  });
}

/// Each of the low five bits of `choice` turns on one option.
inline apps::Syntax chosen_syntax(std::size_t choice, char separator) {
  apps::Syntax syntax{.separator = (choice & 1) != 0 ? ' ' : separator, .aligned = (choice & 1) != 0};
  if ((choice & 2) != 0) syntax.escape = '\\';
  if ((choice & 4) != 0) syntax.comment = '#';
  if ((choice & 24) == 8) syntax.quote = '\'';
  if ((choice & 24) == 16) syntax.quote.reset();
  return syntax;
}

}  // namespace octad::test
