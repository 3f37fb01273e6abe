#pragma once

#include <cstddef>
#include <octad/detail/record_order.hpp>
#include <span>
#include <vector>

#include "memory/budget.hpp"

namespace octad::detail {

/// The stable sort inside one unit: radix passes over cached digits, or a branch-free quick-sort where keys can only
/// be compared. It keeps its scratch memory from one sort to the next.
class RecordSorter {
 public:
  RecordSorter(const RecordOrder& order, Memory memory) : order_(order), memory_(memory) {}

  /// Returns room for `count` entries, whose records the caller fills in.
  std::span<SortEntry> entries(std::size_t count) { return entries_.scratch<SortEntry>(memory_, count); }
  /// Returns entries for records that lie side by side.
  std::span<SortEntry> entries(const std::byte* records, std::size_t count, std::size_t record_size);

  /// Throws `Cancelled` if the unit's call stops meanwhile.
  void sort(std::span<SortEntry> entries);
  /// Returns sorted entries for records that lie side by side, which it reads in one sweep.
  std::span<SortEntry> sorted(Records records, std::size_t record_size);
  /// Returns scratch memory that the last sort has left in cache. It lasts until the next sort.
  std::byte* spare(std::size_t bytes) { return spare_.scratch<std::byte>(memory_, bytes).data(); }

 private:
  /// Entries that are in their place as a whole, and agree in their digits before `depth`.
  struct Group {
    std::span<SortEntry> entries;
    std::size_t depth = 0;
  };

  void sort_loaded(std::span<SortEntry> entries);
  void sort_by_digit(Group group);
  void radix_sort(Group group, std::uint64_t least, std::uint64_t range);
  void load_digits(Group group) const;
  void descend(Group tied);
  void sort_by_comparison(std::span<SortEntry> entries);
  const std::byte* choose_pivot(std::span<const SortEntry> entries);

  const RecordOrder& order_;
  Memory memory_;
  bool one_digit_ = order_.has_one_digit();  // If so, entries whose digits tie are equal.
  Buffer entries_;
  Buffer spare_;
  std::vector<Group> unsorted_;  // This stands in for recursion, since keys can be megabytes long.
  std::uint64_t draws_ = 0;
};

}  // namespace octad::detail
