#include "jobs/groupby/report.hpp"

#include <algorithm>
#include <utility>

#include "formats/csv/decimal.hpp"
#include "formats/csv/matrix.hpp"
#include "formats/csv/row.hpp"
#include "formats/text/utf8.hpp"

namespace octad::apps {

Report::Report(const Query& query, std::size_t width, std::string& text)
    : query_(query),
      lanes_(query.lanes()),
      width_(width),
      number_parts_(query.number_parts(width)),
      text_(text),
      cells_(query.aggregates.size() * (1 + max_number_bytes) + 1),
      numeric_(query.numeric.size()),
      medians_(query.keeps_values() ? query.numeric.size() : 0),
      distinct_(query.counted.size()) {}

std::string Report::header(const Query& query) {
  std::string text;
  const auto add = [&](std::string_view name) {
    append_cell(text, to_utf8(name));
    text += ',';
  };
  for (const std::size_t column : query.keys) add(query.names[column]);
  for (const Query::Aggregate& aggregate : query.aggregates) add(aggregate.heading);
  text.back() = '\n';
  return text;
}

std::string_view Report::begin_group(std::string_view key) {
  // Most keys need only have their zeros turned into commas.
  const std::size_t start = text_.size();
  text_ += key;
  char* const bytes = &text_[start];
  std::size_t size = 0;
  bool is_plain = true;
  for (std::size_t cells = query_.keys.size(); cells != 0 && size != key.size(); ++size) {
    const char byte = key[size];
    if (static_cast<unsigned char>(byte) > ',') continue;
    if (byte == '\0' && --cells == 0) break;
    if (byte == '\0') bytes[size] = ',';
    is_plain &= byte != '\1' && !needs_quotes(byte);
  }
  if (!is_plain || size != key.size()) text_.resize(is_plain ? start + size : start);
  if (!is_plain) append_quoted_keys(key.substr(0, size));
  group_size_ = size;
  return key.substr(0, size);
}

void Report::append_quoted_keys(std::string_view group) {
  for (std::size_t start = 0, end = 0; start <= group.size(); start = end + 1) {
    end = std::min(group.find('\0', start), group.size());
    if (start != 0) text_ += ',';
    append_cell(text_, unescaped(group.substr(start, end - start)));
  }
}

void Report::add(std::string_view key, std::uint64_t rows, std::span<const Summary> summaries) {
  const Tag tag = key.size() == group_size_ ? Tag{} : Tag::read(key.substr(group_size_));
  if (tag.part >= number_parts_) return void(++distinct_[tag.part - number_parts_]);
  if (tag.part == 0) rows_ += rows;
  for (std::size_t place = 0, lane = tag.part * width_; place != width_ && lane != lanes_.size(); ++place, ++lane)
    numeric_[lanes_[lane].measure].add(lanes_[lane].kind, tag.scale(place), rows, summaries[place]);
}

void Report::add(std::string_view key, const RunValue& value) {
  const auto& [place, rows, bytes] = value;
  const Tag tag = Tag::read(key.substr(group_size_));
  if (tag.part >= number_parts_) {
    const std::string_view cell = key.substr(0, key.find('\0', group_size_ + 1 + part_bytes));
    if (!is_first_pass_ || cell == last_distinct_) return;
    last_distinct_ = cell;
    return void(++distinct_[tag.part - number_parts_]);
  }
  const std::size_t measure = lanes_[tag.part * width_ + place].measure;
  const Run run{tag.scale(place), bytes};
  if (query_.numeric[measure].needs_values) medians_[measure].add(run);
  if (!is_first_pass_) return;
  if (tag.part == 0 && place == 0) rows_ += rows;
  numeric_[measure].add(run, query_.numeric[measure].needs_squares);
}

void Report::append_aggregates() {
  char* end = cells_.data();
  const auto flush = [&] {
    text_.append(cells_.data(), static_cast<std::size_t>(std::exchange(end, cells_.data()) - cells_.data()));
  };
  bool is_first_cell = query_.keys.empty();
  for (const auto& [function, measure, heading] : query_.aggregates) {
    if (!std::exchange(is_first_cell, false)) *end++ = ',';
    if (function == Function::count || function == Function::distinct) {
      end = write_whole(end, function == Function::count ? rows_ : distinct_[measure]);
    } else if (char* const written = numeric_[measure].write_quickly(end, function)) {
      end = written;
    } else {
      flush();
      numeric_[measure].append_slowly(text_, function);
    }
  }
  *end++ = '\n';
  flush();
}

bool Report::end_group() {
  bool found = true;
  for (Median& median : medians_) found &= median.end_pass();
  is_first_pass_ = found;
  if (!found) return false;
  for (std::size_t measure = 0; measure != medians_.size(); ++measure)
    numeric_[measure].set_middles(std::exchange(medians_[measure], {}).middles());
  append_aggregates();
  rows_ = 0;
  for (Measures& measures : numeric_) measures.clear();
  std::ranges::fill(distinct_, 0);
  return true;
}

}  // namespace octad::apps
