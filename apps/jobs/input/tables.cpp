#include "jobs/input/tables.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "io/messages.hpp"

namespace octad::apps {
namespace {

std::uint64_t lines_in(std::string_view text) { return static_cast<std::uint64_t>(std::ranges::count(text, '\n')); }

}  // namespace

void DataRow::refuse(std::size_t column, std::string_view cause) const {
  throw BadRow(fmt::format("column {}: {}", shown(layout_.columns[column].name), cause));
}

// An error in a header is kept for later, as a bad row's is, since an earlier file may have a bad row that no worker
// has reached yet.
Source Tables::open(std::size_t index) {
  Reader reader = files_.open(index, Content::text);
  try {
    layouts_[index] = find_layout(reader, dialect_, selection_, files_.memory());
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    if (!first_bad_row_) first_bad_row_ = {index, 0, error.what()};
    return {Reader(reader.name(), [](std::span<char> /*buffer*/) { return std::size_t{0}; })};
  }
  return {std::move(reader),
          [separator = layouts_[index].separator](std::string_view bytes) { return whole_rows(bytes, separator); }};
}

Chunk Tables::data_in(const Chunk& chunk, std::string& storage) {
  {
    const std::lock_guard lock(mutex_);
    if (first_bad_row_ && *first_bad_row_ < Finding{chunk.source, chunk.line}) return {};
  }
  const Layout& layout = layouts_[chunk.source];
  if (layout.columns.empty()) return {};
  Chunk data = chunk;
  if (chunk.offset < layout.data_start) {
    data.bytes = chunk.bytes.substr(0, layout.data_start - chunk.offset);
    decoder_.decode(data, storage);  // The header is decoded only so that an invalid byte in it gets the warning.
    data.line += lines_in(data.bytes);
    data.bytes = chunk.bytes.substr(data.bytes.size());
  }
  data.bytes = decoder_.decode(data, storage);
  return data;
}

void Tables::check_shape(const Row& row, const Layout& layout) {
  if (row.unclosed()) throw BadRow("a quote is not closed");
  if (row.size() >= layout.fewest_cells && row.is_blank_from(layout.most_cells)) return;
  throw BadRow(fmt::format("the row has {} cell{} between {}, but the table has {} columns", row.size(),
                           row.size() == 1 ? "" : "s",
                           layout.separator == '\t' ? "tabs" : shown({&layout.separator, 1}),
                           row.size() < layout.fewest_cells ? layout.fewest_cells : layout.most_cells));
}

void Tables::note_bad_row(const Chunk& data, std::size_t start, const char* cause) {
  const std::uint64_t line = data.line + lines_in(data.bytes.substr(0, start));
  Finding bad{data.source, line, fmt::format("{}: line {}: {}", files_.name(data.source), line, cause)};
  const std::lock_guard lock(mutex_);
  if (!first_bad_row_ || bad < *first_bad_row_) first_bad_row_ = std::move(bad);
}

void Tables::warn() const {
  decoder_.warn(files_, runner_);
  Findings warnings;
  for (std::size_t file = 0; file < layouts_.size(); ++file) {
    if (!layouts_[file].warning.empty()) warnings.push_back({file, 0, layouts_[file].warning});
  }
  for (const Finding& warning : all_gather(runner_, std::move(warnings))) complain("warning: " + warning.text);
}

void Tables::throw_for_bad_row() const {
  const Findings bad_rows = all_gather(runner_, first_bad_row_ ? Findings{*first_bad_row_} : Findings{});
  if (!bad_rows.empty()) throw Error(bad_rows.front().text);
}

}  // namespace octad::apps
