#pragma once

#include <span>
#include <string>

#include "jobs/groupby/pairs.hpp"
#include "jobs/input/tables.hpp"

namespace octad::apps {

/// Makes the keys of one chunk's rows. Each key is valid until the next is made.
class Keys {
 public:
  Keys(std::span<const std::size_t> columns, bool escapes) : columns_(columns), escapes_(escapes) {}

  /// Whether a group's key is just its one cell.
  [[nodiscard]] bool are_cells() const { return columns_.size() == 1 && !escapes_; }

  std::string_view group_of(const DataRow& row) { return are_cells() ? row.text(columns_[0]) : joined(row); }

  std::string& detail_of(const DataRow& row, const Detail& detail) {
    detail.append_to(joined(row));
    return key_;
  }

 private:
  std::string& joined(const DataRow& row) {
    key_.clear();
    for (const std::size_t column : columns_) {
      escapes_ ? append_escaped(key_, row.text(column)) : void(key_ += row.text(column));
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
