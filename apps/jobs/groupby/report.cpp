#include "jobs/groupby/report.hpp"

#include <algorithm>
#include <utility>

#include "formats/csv/decimal.hpp"
#include "formats/csv/matrix.hpp"
#include "formats/csv/row.hpp"
#include "formats/text/utf8.hpp"

namespace octad::apps {

Report::Report(const Query& query, std::string& text)
    : query_(query),
      text_(text),
      cells_(query.aggregates.size() * (1 + max_number_bytes) + 1),
      numeric_(query.numeric.size()),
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

std::size_t Report::group_size(const Query& query, std::string_view key) {
  std::size_t cells = 0;
  for (std::size_t at = 0; at < key.size(); ++at) {
    if (key[at] == '\0' && ++cells == query.keys.size()) return at;
  }
  return key.size();
}

void Report::add(std::string_view key, std::uint64_t rows, std::span<const Summary> summaries) {
  if (rows_ != 0 && key.size() > group_.size() && key[group_.size()] == '\0' && key.starts_with(group_)) {
    const Detail detail(key.substr(group_.size() + 1));
    return detail.kind == Detail::Kind::text ? void(++distinct_[detail.measure])
                                             : numeric_[detail.measure].add(detail, summaries[0], rows);
  }
  end_group();
  group_ = key;
  rows_ = rows;
  for (std::size_t measure = 0; measure < summaries.size(); ++measure) {
    numeric_[measure].add({Detail::Kind::numbers, measure}, summaries[measure], rows);
  }
}

void Report::append_keys() {
  const auto is_plain = [](char byte) { return static_cast<unsigned char>(byte) > ','; };
  if (std::ranges::all_of(group_, is_plain)) return void(text_ += group_);
  for (std::size_t start = 0, end = 0; start <= group_.size(); start = end + 1) {
    end = std::min(group_.find('\0', start), group_.size());
    const std::string_view cell = group_.substr(start, end - start);
    if (start != 0) text_ += ',';
    cell.find('\1') == std::string_view::npos ? append_cell(text_, cell) : append_cell(text_, unescaped(cell));
  }
}

void Report::append_aggregates() {
  char* end = cells_.data();
  const auto flush = [&] {
    text_.append(cells_.data(), static_cast<std::size_t>(std::exchange(end, cells_.data()) - cells_.data()));
  };
  for (const auto& [function, measure, heading] : query_.aggregates) {
    *end++ = ',';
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

void Report::end_group() {
  if (rows_ == 0) return;
  append_keys();
  append_aggregates();
  rows_ = 0;
  for (Measures& measures : numeric_) measures.clear();
  std::ranges::fill(distinct_, 0);
}

}  // namespace octad::apps
