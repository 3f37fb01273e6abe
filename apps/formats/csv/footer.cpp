#include "formats/csv/footer.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <memory>
#include <octad/error.hpp>
#include <string>
#include <utility>

#include "formats/csv/row.hpp"
#include "formats/text/unicode.hpp"
#include "formats/text/utf8.hpp"

namespace octad::apps {
namespace {

/// Passes a row on once enough others have followed it.
class FooterCutter {
 public:
  FooterCutter(Reader table, const Syntax& syntax, std::size_t rows, std::size_t longest_row)
      : table_(std::move(table)), syntax_(syntax), rows_(rows), longest_row_(longest_row) {}

  std::size_t read(std::span<char> buffer) {
    while (passed_ == safe_ && !ended_) refill();
    const std::size_t bytes = text_.copy(buffer.data(), std::min(buffer.size(), safe_ - passed_), passed_);
    passed_ += bytes;
    return bytes;
  }

 private:
  void refill() {
    text_.erase(0, passed_);
    // The rows that are held are scanned again, so each step reads at least as much as they are long.
    const std::size_t held = text_.size();
    text_.resize(held + std::max(held, step_bytes));
    std::size_t size = held;
    for (std::size_t added = 1; size != text_.size() && added != 0; size += added)
      added = table_.read(std::span(text_).subspan(size));
    ended_ = size != text_.size();
    text_.resize(size);

    const std::string_view whole = std::string_view(text_).substr(0, ended_ ? size : whole_rows(text_, syntax_));
    if (size - whole.size() > longest_row_)
      throw Error(table_.name() + ": a row is too long; if a quote is not closed, give --quote or --escape");
    std::deque<std::size_t> starts;
    for_each_row(whole, syntax_, [&](const Row& row) {
      if (!row.is_void()) starts.push_back(row.start());
      if (starts.size() > rows_) starts.pop_front();
    });
    passed_ = 0;
    safe_ = starts.empty() ? whole.size() : starts.front();
    // A quote that is never closed makes one row of all the rest, which must be refused and not dropped.
    if (ended_ && whole_rows(text_ + '\n', syntax_) != size + 1) safe_ = size;
  }

  static constexpr std::size_t step_bytes = std::size_t{256} << 10;

  Reader table_;
  Syntax syntax_;
  std::size_t rows_;
  std::size_t longest_row_;
  std::string text_;
  std::size_t passed_ = 0;
  std::size_t safe_ = 0;  // The length of the text that is known to come before the footer.
  bool ended_ = false;
};

bool is_label(std::string_view cell, bool is_first) {
  constexpr std::size_t longest = 60;
  constexpr std::array labels{"total",  "totals", "grand total", "subtotal", "sum",       "totale",
                              "totaal", "totalt", "gesamt",      "summe",    "insgesamt", "razem",
                              "итого",  "всего",  "合計",        "合计",     "总计"};
  if (cell.size() > longest) return false;
  const std::string lower = to_lower_nfc(to_utf8(trimmed(cell.substr(0, cell.find(':')))));
  return std::ranges::count(labels, lower) != 0 || (is_first && lower.starts_with("total "));
}

}  // namespace

Reader without_footer(Reader table, const Syntax& syntax, std::size_t rows, std::size_t longest_row) {
  std::string name = table.name();
  const auto cutter = std::make_shared<FooterCutter>(std::move(table), syntax, rows, longest_row);
  return {std::move(name), [cutter](std::span<char> buffer) { return cutter->read(buffer); }};
}

bool is_labelled_total(std::string_view row, const Syntax& syntax) {
  constexpr std::size_t label_cells = 8;
  bool labelled = false;
  std::string storage;
  for_each_row(row, syntax, [&](const Row& cells) {
    for (std::size_t index = 0; index < std::min(cells.size(), label_cells); ++index)
      labelled |= is_label(cells.cell(index, storage).text, index == 0);
  });
  return labelled;
}

}  // namespace octad::apps
