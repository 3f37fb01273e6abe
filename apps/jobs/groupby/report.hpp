#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "jobs/groupby/measures.hpp"
#include "jobs/groupby/query.hpp"
#include "jobs/groupby/runs.hpp"

namespace octad::apps {

/// Turns the sorted pairs of whole groups into rows of CSV.
class Report {
 public:
  /// The pairs have `width` lanes.
  Report(const Query& query, std::size_t width, std::string& text);

  static std::string header(const Query& query);
  static bool is_in(std::string_view group, std::string_view key) {
    return (key.size() == group.size() || (key.size() > group.size() && key[group.size()] == '\0')) &&
           key.starts_with(group);
  }

  /// Writes the key cells of the group that `key` is in, and returns that group.
  std::string_view begin_group(std::string_view key);
  template <class Lane, std::size_t width>
  void add(std::string_view key, const Totals<Lane, width>& totals) {
    add(key, totals.rows,
        std::apply([](const auto&... lanes) { return std::array<Summary, width>{Summary{lanes}...}; }, totals.lanes));
  }
  void add(std::string_view key, const RunValue& value);
  /// Writes the aggregates, or returns false if the group's runs must first be added again.
  bool end_group();

  template <class Iterator>
  void add_groups(Iterator first, Iterator last) {
    for (Iterator pair = first; first != last; first = pair) {
      const std::string_view group = begin_group(first->key);
      do {
        pair = first;
        do {
          add(pair->key, pair->value);
          ++pair;
        } while (pair != last && is_in(group, pair->key));
      } while (!end_group());
    }
  }

 private:
  void add(std::string_view key, std::uint64_t rows, std::span<const Summary> summaries);
  void append_quoted_keys(std::string_view group);
  void append_aggregates();

  const Query& query_;
  std::vector<Query::Lane> lanes_;
  std::size_t width_;
  std::size_t number_parts_;
  std::string& text_;
  std::vector<char> cells_;  // Room for the aggregates of one row.

  std::size_t group_size_ = 0;
  bool is_first_pass_ = true;
  std::uint64_t rows_ = 0;
  std::vector<Measures> numeric_;
  std::vector<Median> medians_;  // Empty in a query without any.
  std::vector<std::uint64_t> distinct_;
  std::string last_distinct_;  // The same cell may come once for each section.
};

}  // namespace octad::apps
