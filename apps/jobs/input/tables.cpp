#include "jobs/input/tables.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "formats/csv/footer.hpp"
#include "formats/text/memory_bound.hpp"
#include "io/messages.hpp"
#include "jobs/runner/runner.hpp"

namespace octad::apps {
namespace {

std::uint64_t lines_in(std::string_view text) { return static_cast<std::uint64_t>(std::ranges::count(text, '\n')); }

void keep_first(std::optional<Finding>& first, Finding found) {
  if (!first || found < *first) first = std::move(found);
}

std::pair<std::size_t, std::uint64_t> place_of(const Finding& finding) { return {finding.file, finding.line}; }

Findings listed(const std::optional<Finding>& finding) { return finding ? Findings{*finding} : Findings{}; }

}  // namespace

Tables::Tables(const InputFiles& files, Runner& runner, Dialect dialect, Selection selection)
    : files_(files),
      runner_(runner),
      dialect_(std::move(dialect)),
      selection_(std::move(selection)),
      layouts_(files.size()),
      last_rows_(runner.cluster().runtime()) {}

// An error in a header is kept for later, as a bad row's is, since an earlier file may have a bad row that no worker
// has reached yet.
Source Tables::open(std::size_t index) {
  Source source = files_.open_source(index, Content::text);
  Reader& reader = source.reader;
  std::optional<Layout>& layout = layouts_[index];
  try {
    layout = find_layout(reader, dialect_, selection_, files_.memory());
  } catch (const Error& error) {
    const std::lock_guard lock(mutex_);
    keep_first(first_[Remarks::bad_row], {index, 0, error.what()});
    has_bad_row_ = true;
    return {Reader(reader.name(), [](std::span<char> /*buffer*/) { return std::size_t{0}; })};
  }
  if (!layout) return source;
  if (dialect_.skip_last != 0) {
    const std::size_t longest_row = std::min(longest_record_in(files_.memory()), std::size_t{256} << 20);
    reader = without_footer(std::move(reader), layout->syntax, dialect_.skip_last, longest_row);
  }
  source.splitter = [syntax = layout->syntax](std::string_view bytes) { return whole_rows(bytes, syntax); };
  source.parallel_splitter = true;
  return source;
}

Chunk Tables::data_in(const Chunk& chunk, std::string& storage) {
  if (has_bad_row_) {
    const std::lock_guard lock(mutex_);
    const std::optional<Finding>& bad = first_[Remarks::bad_row];
    if (bad && *bad < Finding{chunk.source, chunk.line}) return {};
  }
  const std::optional<Layout>& layout = layouts_[chunk.source];
  if (!layout) return {};
  Chunk data = chunk;
  if (chunk.offset < layout->data_start) {
    data.bytes = chunk.bytes.substr(0, layout->data_start - chunk.offset);
    decoder_.decode(data, storage);  // The header is decoded only so that an invalid byte in it gets the warning.
    data.line += lines_in(data.bytes);
    data.bytes = chunk.bytes.substr(data.bytes.size());
  }
  data.bytes = decoder_.decode(data, storage);
  return data;
}

Finding Tables::finding_at(std::size_t file, std::uint64_t line, std::string_view text) const {
  return {file, line, fmt::format("{}: line {}: {}", files_.name(file), line, text)};
}

void Tables::note(const Chunk& data, const Layout& layout, const Remarks& remarks) {
  const auto line_at = [&](std::size_t offset) { return data.line + lines_in(data.bytes.substr(0, offset)); };
  const auto keep = [this](std::optional<Finding>& first, Finding found) {
    const std::lock_guard lock(mutex_);
    keep_first(first, std::move(found));
  };
  for (std::size_t kind = 0; kind != Remarks::kinds; ++kind) {
    if (const auto& remark = remarks.first.at(kind))
      keep(first_.at(kind), finding_at(data.source, line_at(remark->offset), remark->text));
  }
  if (remarks.first[Remarks::bad_row]) has_bad_row_ = true;
  for (const auto& [offset, column, sign] : remarks.currencies) {
    const std::string& name = selection_.names.empty() ? layout.columns[column].name : selection_.names[column];
    const Finding found{data.source, line_at(offset), shown(name) + '\n' + sign};
    const std::lock_guard lock(mutex_);
    keep_first(currencies_[found.text], found);
  }

  if (remarks.last_row.empty()) return;
  Finding last{data.source, data.line};
  if (is_labelled_total(remarks.last_row, layout.syntax)) {
    last = finding_at(data.source, line_at(static_cast<std::size_t>(remarks.last_row.data() - data.bytes.data())),
                      fmt::format("the last row looks like a total, but was read as data; --skip-last {} leaves it out",
                                  dialect_.skip_last + 1));
  }
  Finding& latest = last_rows_.get()[data.source];
  latest = std::max(latest, last);
}

Findings Tables::mixed_currencies() const {
  Findings own;
  for (const auto& [text, first] : currencies_) own.push_back(first.value_or(Finding{}));
  Findings mixed;
  std::map<std::string, std::string> signs;
  for (const auto& [file, line, text] : all_gather(runner_, std::move(own))) {
    const std::string column = text.substr(0, text.find('\n'));
    const std::string sign = text.substr(column.size() + 1);
    if (const std::string& first = signs.try_emplace(column, sign).first->second; first != sign)
      mixed.push_back(finding_at(file, line, fmt::format("column {}: it has both {} and {}", column, first, sign)));
  }
  return mixed;
}

void Tables::throw_for_bad_row() const {
  Findings bad_rows = decoder_.errors(files_, runner_);
  std::ranges::move(mixed_currencies(), std::back_inserter(bad_rows));
  std::ranges::move(all_gather(runner_, listed(first_[Remarks::bad_row])), std::back_inserter(bad_rows));
  if (!bad_rows.empty()) throw Error(std::ranges::min(bad_rows, {}, place_of).text);
}

void Tables::warn() const {
  decoder_.warn(files_, runner_);
  Findings own;
  for (std::size_t file = 0; file < layouts_.size(); ++file) {
    if (const auto& layout = layouts_[file]; layout && !layout->warning.empty())
      own.push_back({file, 0, layout->warning});
  }
  Findings warnings = all_gather(runner_, std::move(own));
  for (std::size_t kind = Remarks::bad_row + 1; kind != Remarks::kinds; ++kind) {
    if (const Findings all = all_gather(runner_, listed(first_.at(kind))); !all.empty())
      warnings.push_back(all.front());
  }
  Findings own_last;
  for (const auto& of_worker : last_rows_) {
    for (const auto& [file, last] : of_worker) own_last.push_back(last);
  }
  std::map<std::size_t, Finding> last_rows;
  for (const Finding& last : all_gather(runner_, std::move(own_last))) last_rows[last.file] = last;
  for (const auto& [file, last] : last_rows) {
    if (!last.text.empty()) warnings.push_back(last);
  }
  std::ranges::sort(warnings);
  for (const Finding& warning : warnings) complain("warning: " + warning.text);
}

TableChunk::TableChunk(Tables& tables, const Chunk& chunk) : tables_(tables), data_(tables.data_in(chunk, decoded_)) {
  if (const std::optional<Layout>& layout = tables.layouts_[chunk.source]; layout && !data_.bytes.empty()) {
    layout_ = &*layout;
    rows_.emplace(data_.bytes, *layout);
  }
}

DataScanner* TableChunk::next() {
  if (!rows_) return nullptr;
  if (rows_->next()) return &*rows_;
  tables_.note(data_, *layout_, rows_->remarks());
  return nullptr;
}

}  // namespace octad::apps
