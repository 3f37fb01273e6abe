#pragma once

#include <span>
#include <string>

#include "jobs/groupby/pairs.hpp"
#include "jobs/input/tables.hpp"

namespace octad::apps {

/// Makes the keys of one chunk's records. Each lasts until the next is made.
class Keys {
 public:
  Keys(std::span<const std::size_t> columns, bool escapes) : columns_(columns), escapes_(escapes) {}

  /// Whether a group's key is just its one cell.
  [[nodiscard]] bool are_cells() const { return columns_.size() == 1 && !escapes_; }

  std::string_view group_of(const Record& record) { return are_cells() ? record.text(columns_[0]) : joined(record); }

  std::string& detail_of(const Record& record, const Detail& detail) {
    detail.append_to(joined(record));
    return key_;
  }

 private:
  std::string& joined(const Record& record) {
    key_.clear();
    for (const std::size_t column : columns_) {
      escapes_ ? append_escaped(key_, record.text(column)) : void(key_ += record.text(column));
      key_ += '\0';
    }
    key_.pop_back();
    return key_;
  }

  std::span<const std::size_t> columns_;
  bool escapes_;
  std::string key_;
};

}  // namespace octad::apps
