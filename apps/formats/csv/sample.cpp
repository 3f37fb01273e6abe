#include "formats/csv/sample.hpp"

#include <algorithm>
#include <map>
#include <octad/error.hpp>

#include "formats/csv/number.hpp"
#include "formats/csv/row.hpp"
#include "formats/text/memory_bound.hpp"
#include "formats/text/utf8.hpp"

namespace octad::apps {
namespace {

bool is_filled(const std::string& cell) { return !trimmed(cell).empty(); }

/// Appends the rows of `text`, which lies at `offset`. Returns false if it stopped, since they have over `most_cells`.
bool sample_rows(std::string_view text, std::size_t offset, std::size_t most_cells, Sample& sample) {
  std::string storage;
  std::size_t cells = 0;
  for_each_row(text, sample.syntax, [&](const Row& row) {
    if (row.is_void()) return;
    cells += row.size();
    if (cells > most_cells) return;
    SampledRow& sampled = sample.rows.emplace_back(SampledRow{{}, offset + row.start(), offset + row.end()});
    for (std::size_t index = 0; index < row.size(); ++index) {
      const Row::Cell cell = row.cell(index, storage);
      sampled.cells.push_back(to_utf8(cell.text));
      sampled.unclosed = cell.is_unclosed;
    }
  });
  return cells <= most_cells;
}

}  // namespace

std::size_t SampledRow::filled() const { return static_cast<std::size_t>(std::ranges::count_if(cells, is_filled)); }

std::size_t SampledRow::width() const {
  return static_cast<std::size_t>(cells.rend() - std::find_if(cells.rbegin(), cells.rend(), is_filled));
}

bool SampledRow::has_number() const { return std::ranges::any_of(cells, may_be_number); }

Sample::Sample(Reader& reader, const Syntax& cut_by, std::size_t first, std::size_t footer_rows, std::size_t memory)
    : syntax(cut_by) {
  constexpr std::size_t usual_bytes = std::size_t{64} << 10;
  constexpr std::size_t enough_rows = 3;  // A title, the header, and a row of data.
  constexpr std::size_t enough_bytes = std::size_t{16} << 20;
  constexpr std::size_t longest_row = std::size_t{256} << 20;
  constexpr std::size_t bytes_per_cell = 3 * sizeof(std::string);  // The sample is copied, and so are its names.
  const auto refuse = [&](std::size_t limit) {
    throw Error(reader.name() + ": its first row would take " + beyond_memory(limit));
  };
  for (std::size_t bytes = usual_bytes;; bytes *= 2) {
    const bool is_all = reader.peek(bytes).size() < bytes;
    const std::string_view head = reader.peek(bytes).substr(first);
    rows.clear();
    if (!sample_rows(is_all ? head : head.substr(0, whole_rows(head, syntax)), first, memory / bytes_per_cell, *this)) {
      if (rows.empty()) refuse(memory);
      return;
    }
    if (is_all) rows.resize(rows.size() - std::min(rows.size(), footer_rows));
    if (is_all || rows.size() >= enough_rows ||
        (!rows.empty() && bytes >= std::min(enough_bytes, longest_record_in(memory))))
      return;
    if (bytes >= longest_row) throw Error(reader.name() + ": line 1: a record is longer than 256 MiB");
    if (bytes > longest_record_in(memory)) refuse(longest_record_in(memory));
  }
}

std::size_t Sample::usual(std::size_t (SampledRow::*measure)() const) const {
  std::map<std::size_t, std::size_t, std::greater<>> counts;
  for (const SampledRow& row : rows) ++counts[(row.*measure)()];
  return std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; })->first;
}

}  // namespace octad::apps
