#include "formats/csv/layout.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <tuple>

#include "formats/csv/row.hpp"
#include "formats/csv/sample.hpp"
#include "formats/text/unicode.hpp"
#include "formats/text/utf8.hpp"

namespace octad::apps {
namespace {

using Names = std::vector<std::string>;

/// Returns the cells that have exactly this name or, if there are none, that have it apart from case and outer spaces.
std::vector<std::size_t> cells_named(const std::string& name, const Names& header) {
  const auto loosely = [](std::string_view text) { return to_lower_nfc(trimmed(text)); };
  const std::string exact = to_utf8(name);
  const std::string loose = loosely(exact);
  const bool has_exact = std::ranges::find(header, exact) != header.end();
  std::vector<std::size_t> cells;
  for (std::size_t cell = 0; cell < header.size(); ++cell) {
    if (has_exact ? header[cell] == exact : loosely(header[cell]) == loose) cells.push_back(cell);
  }
  return cells;
}

bool may_be_number(std::string_view cell) {
  return is_number(cell, Commas::thousands) || is_number(cell, Commas::decimal);
}

/// One way to read a table: a separator, and the row that names the columns.
struct Candidate {
  Candidate(Sample cut, const Dialect& dialect, const Selection& selection) : sample(std::move(cut)) {
    if (dialect.has_header) first = find_header(selection);
    const Names& cells = sample.rows[first].cells;
    for (std::size_t cell = 0; cell < cells.size(); ++cell)
      names.push_back(dialect.has_header ? cells[cell] : std::to_string(cell + 1));
    has_columns = holds(names, selection);
  }

  static bool holds(const Names& header, const Selection& selection) {
    return std::ranges::none_of(selection.names,
                                [&](const std::string& name) { return cells_named(name, header).empty(); });
  }

  // Titles have fewer cells than the header, so only a row with more filled cells than every row before it can be the
  // header. If the selected names do not settle which, the header is the last such row above the numbers.
  [[nodiscard]] std::size_t find_header(const Selection& selection) const {
    std::optional<std::size_t> lone_name;  // A matching row of one cell, which may still turn out to be a title.
    std::size_t fullest = 0;
    std::size_t most = 0;
    bool among_numbers = false;
    for (std::size_t index = 0; index < sample.rows.size(); ++index) {
      const SampledRow& row = sample.rows[index];
      among_numbers =
          among_numbers || (index != 0 && row.filled() > 1 && std::ranges::any_of(row.cells, may_be_number));
      if (row.filled() <= most) continue;
      most = row.filled();
      if (!among_numbers) fullest = index;
      if (selection.names.empty() || !holds(row.cells, selection)) continue;
      if (most > 1) return index;
      lone_name = index;
    }
    return lone_name.value_or(fullest);
  }

  // Ranks the candidate; higher is better. If the user has said that commas are decimal marks, a comma wins as the
  // separator only when no other gives the named columns.
  [[nodiscard]] auto score(const Dialect& dialect) const {
    const auto has_comma = [](const std::string& cell) { return cell.find(',') != std::string::npos; };
    const bool cuts_numbers = sample.separator == ',' && dialect.commas == Commas::decimal && !dialect.has_header &&
                              std::ranges::none_of(sample.rows[first].cells, has_comma);
    return std::tuple(has_columns, names.size() > 1 && !cuts_numbers, cuts_numbers ? 0 : sample.regularity(first));
  }

  Sample sample;
  std::size_t first = 0;
  Names names;
  bool has_columns = false;
};

// A tie goes to the earlier separator, since the later ones are likelier to stand inside cells.
std::optional<Candidate> best_candidate(Reader& reader, const Dialect& dialect, const Selection& selection,
                                        std::size_t memory) {
  std::optional<Candidate> best;
  for (const char separator : dialect.separator ? std::string(1, *dialect.separator) : "\t;|,") {
    Sample sample(reader, separator, memory);
    if (sample.rows.empty()) return std::nullopt;
    Candidate candidate(std::move(sample), dialect, selection);
    if (!best || candidate.score(dialect) > best->score(dialect)) best = std::move(candidate);
  }
  return best;
}

std::string listed(const Names& names) {
  constexpr std::size_t most = 100;
  std::string list;
  for (const std::string& name : std::span(names).first(std::min(names.size(), most)))
    list.append(list.empty() ? "" : ", ").append(shown(name));
  return names.size() > most ? list + ", ..." : list;
}

class ColumnFinder {
 public:
  ColumnFinder(const Candidate& candidate, const Dialect& dialect, std::string place)
      : names_(candidate.names),
        dialect_(dialect),
        place_(std::move(place)),
        data_(std::span(candidate.sample.rows).subspan(candidate.first + (dialect.has_header ? 1 : 0))) {}

  [[nodiscard]] Layout::Column named(const std::string& name) const {
    const std::vector<std::size_t> cells = cells_named(name, names_);
    if (cells.size() == 1) return at(cells.front());
    const bool is_position = dialect_.has_header && name.find_first_not_of("0123456789") == std::string::npos;
    throw Error(fmt::format("{}: {} named {}; the columns are {}{}", place_,
                            cells.empty() ? "no column is" : "several columns are", shown(name), listed(names_),
                            is_position ? "; --no-header numbers them instead" : ""));
  }

  [[nodiscard]] std::vector<Layout::Column> numeric() const {
    std::vector<Layout::Column> columns;
    for (std::size_t cell = 0; cell < names_.size(); ++cell) {
      if (!trimmed(names_[cell]).empty() && is_mostly_numeric(cell)) columns.push_back(at(cell));
    }
    if (columns.empty())
      throw Error(fmt::format("{}: no column holds numbers; the columns are {}", place_, listed(names_)));
    if (dialect_.has_header && looks_like_data(columns))
      throw Error(place_ + ": the header holds numbers; give --no-header, or name the columns");
    return columns;
  }

  [[nodiscard]] Layout::Column at(std::size_t cell) const {
    Commas commas = dialect_.commas;
    for (auto row = data_.begin(); row != data_.end() && commas == Commas::unsettled; ++row) {
      if (cell < row->cells.size()) commas = commas_shown_by(row->cells[cell]);
    }
    return {names_[cell], cell, commas};
  }

  /// Whether a column's points will be read as decimal marks, although they could separate thousands, and another
  /// column has decimal commas.
  [[nodiscard]] bool is_doubtful(const Layout::Column& column) const {
    bool has_point = false;
    for (const SampledRow& row : data_) {
      if (column.cell >= row.cells.size() || row.cells[column.cell].find('.') == std::string::npos) continue;
      if (!is_number(row.cells[column.cell], Commas::decimal)) return false;
      has_point = true;
    }
    for (std::size_t cell = 0; has_point && column.commas == Commas::unsettled && cell < names_.size(); ++cell) {
      if (at(cell).commas == Commas::decimal) return true;
    }
    return false;
  }

 private:
  // A header's names may be whole numbers that rise, such as years beside a label, or a count from 0. Other numbers
  // there look like data.
  [[nodiscard]] bool looks_like_data(const std::vector<Layout::Column>& columns) const {
    if (!std::ranges::all_of(columns, may_be_number, &Layout::Column::name)) return false;
    std::string_view last;
    for (const Layout::Column& column : columns) {
      const std::string_view name = trimmed(column.name);
      if (name.find_first_not_of("0123456789") != std::string::npos ||
          std::pair(name.size(), name) <= std::pair(last.size(), last))
        return true;
      last = name;
    }
    return columns.size() == names_.size() && trimmed(names_.front()) != "0";
  }

  // A majority is enough, because a mistyped cell should be an error, and not drop its whole column.
  [[nodiscard]] bool is_mostly_numeric(std::size_t cell) const {
    std::ptrdiff_t lead = 0;
    for (const SampledRow& row : data_) {
      if (cell >= row.cells.size() || is_missing(row.cells[cell])) continue;
      lead += may_be_number(row.cells[cell]) ? 1 : -1;
    }
    return lead > 0;
  }

  const Names& names_;
  const Dialect& dialect_;
  std::string place_;
  std::span<const SampledRow> data_;
};

}  // namespace

Layout find_layout(Reader& reader, const Dialect& dialect, const Selection& selection, std::size_t memory) {
  const std::optional<Candidate> candidate = best_candidate(reader, dialect, selection, memory);
  if (!candidate) return {};
  const SampledRow& first = candidate->sample.rows[candidate->first];
  const std::string place =
      fmt::format("{}: line {}", reader.name(), 1 + std::ranges::count(reader.peek(first.start), '\n'));
  if (first.unclosed) throw Error(place + ": a quote is not closed");

  const bool wants_rows = selection.names.empty() && !dialect.has_header && !dialect.separator;
  if (wants_rows && first.width() == 1 && trimmed(first.cells.front()).find(' ') != std::string::npos) {
    throw Error(place + ": if spaces separate the cells, give -d ' '; if they separate thousands, give -d ';'");
  }

  Layout layout{.separator = candidate->sample.separator,
                .data_start = dialect.has_header ? first.end : first.start,
                .fewest_cells = first.width(),
                .most_cells = dialect.has_header ? first.width() : first.cells.size()};
  const ColumnFinder finder(*candidate, dialect, place);
  for (const std::string& name : selection.names) layout.columns.push_back(finder.named(name));
  if (selection.names.empty() && selection.without_names == Selection::Rest::numeric) layout.columns = finder.numeric();
  if (selection.without_names == Selection::Rest::all) {
    layout.most_cells = first.width();
    for (std::size_t cell = 0; cell < first.width(); ++cell) layout.columns.push_back(finder.at(cell));
  }
  for (const Layout::Column& column : layout.columns)
    layout.fewest_cells = std::max(layout.fewest_cells, column.cell + 1);
  layout.most_cells = std::max(layout.most_cells, layout.fewest_cells);
  for (std::size_t column = 0; column < layout.columns.size() && layout.warning.empty(); ++column) {
    const bool is_text =
        column < selection.names.size() && std::ranges::count(selection.only_text, selection.names[column]) != 0;
    if (is_text || !finder.is_doubtful(layout.columns[column])) continue;
    layout.warning = fmt::format(
        "{}: the points in column {} were read as decimal marks, though another column has decimal commas; "
        "if they separate thousands, give --decimal ,",
        reader.name(), shown(layout.columns[column].name));
  }
  return layout;
}

}  // namespace octad::apps
