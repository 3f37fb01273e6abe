#include "formats/csv/sample.hpp"

#include <algorithm>

#include "formats/csv/row.hpp"
#include "formats/text/memory_bound.hpp"
#include "formats/text/utf8.hpp"

namespace octad::apps {
namespace {

bool is_filled(const std::string& cell) { return !trimmed(cell).empty(); }

}  // namespace

std::size_t SampledRow::filled() const { return static_cast<std::size_t>(std::ranges::count_if(cells, is_filled)); }

std::size_t SampledRow::width() const {
  return static_cast<std::size_t>(cells.rend() - std::find_if(cells.rbegin(), cells.rend(), is_filled));
}

Sample::Sample(Reader& reader, char cut_at, std::size_t memory) : separator(cut_at) {
  constexpr std::size_t usual_bytes = std::size_t{64} << 10;
  constexpr std::size_t longest_row = std::size_t{256} << 20;
  constexpr std::size_t bytes_per_cell = 3 * sizeof(std::string);  // The sample is copied, and so are its names.
  const auto refuse = [&](std::size_t limit) {
    throw Error(reader.name() + ": its first row would take " + beyond_memory(limit));
  };
  for (std::size_t bytes = usual_bytes; rows.empty(); bytes *= 2) {
    const std::string_view head = reader.peek(bytes);
    const bool is_all = head.size() < bytes;
    std::string storage;
    for_each_row(is_all ? head : head.substr(0, whole_rows(head, separator)), separator, [&](const Row& row) {
      if (row.is_blank_from(0)) return;
      if (row.size() > memory / bytes_per_cell) refuse(memory);
      SampledRow& sampled = rows.emplace_back(SampledRow{{}, row.start(), row.end(), row.unclosed()});
      for (std::size_t cell = 0; cell < row.size(); ++cell) sampled.cells.push_back(to_utf8(row.cell(cell, storage)));
    });
    if (is_all) return;
    if (rows.empty() && bytes >= longest_row) throw Error(reader.name() + ": line 1: a record is longer than 256 MiB");
    if (rows.empty() && bytes > longest_record_in(memory)) refuse(longest_record_in(memory));
  }
}

double Sample::regularity(std::size_t first) const {
  const SampledRow& model = rows[first];
  const auto fits = [&, width = model.width()](const SampledRow& row) {
    return row.cells.size() >= width && row.width() <= model.cells.size();
  };
  return static_cast<double>(std::count_if(rows.begin() + static_cast<std::ptrdiff_t>(first), rows.end(), fits)) /
         static_cast<double>(rows.size() - first);
}

}  // namespace octad::apps
