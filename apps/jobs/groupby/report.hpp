#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/groupby/measures.hpp"
#include "jobs/groupby/query.hpp"

namespace octad::apps {

/// Turns the sorted pairs of whole groups into rows of CSV.
class Report {
 public:
  Report(const Query& query, std::string& text);

  static std::string header(const Query& query);
  /// The length of the part of `key` that is its group.
  static std::size_t group_size(const Query& query, std::string_view key);

  /// Adds the next pair. Its key must stay valid until the group ends, or until `copy_group` is called.
  void add(std::string_view key, std::uint64_t rows, std::span<const Summary> summaries);
  void copy_group() { group_ = copied_group_ = std::string(rows_ != 0 ? group_ : ""); }
  void end_group();

 private:
  void append_keys();
  void append_aggregates();

  const Query& query_;
  std::string& text_;
  std::vector<char> cells_;  // Room for the aggregates of one row.
  std::string_view group_;
  std::string copied_group_;
  std::uint64_t rows_ = 0;
  std::vector<Measures> numeric_;
  std::vector<std::uint64_t> distinct_;
};

}  // namespace octad::apps
