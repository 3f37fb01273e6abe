#include "groupby/report.hpp"

#include <fmt/format.h>

#include "table/row.hpp"
#include "text/utf8.hpp"

namespace octad::apps {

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

void Report::end_group() {
  if (rows_ == 0) return;
  for (std::size_t start = 0, end = 0; start <= group_.size(); start = end + 1) {
    end = std::min(group_.find('\0', start), group_.size());
    const std::string_view cell = group_.substr(start, end - start);
    cell.find('\1') == std::string_view::npos ? append_cell(text_, cell) : append_cell(text_, unescaped(cell));
    text_ += ',';
  }
  for (const auto& [function, measure, heading] : query_.aggregates) {
    if (function == Function::count || function == Function::distinct) {
      const fmt::format_int count(function == Function::count ? rows_ : distinct_[measure]);
      text_.append(count.data(), count.size());
    } else {
      numeric_[measure].append_to(text_, function);
    }
    text_ += ',';
  }
  text_.back() = '\n';
  rows_ = 0;
  for (Measures& measures : numeric_) measures.clear();
  std::ranges::fill(distinct_, 0);
}

}  // namespace octad::apps
