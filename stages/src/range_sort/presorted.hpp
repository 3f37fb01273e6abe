#pragma once

#include <cstddef>
#include <octad/detail/function_ref.hpp>
#include <octad/sort.hpp>

namespace octad::detail {

struct RangeToSort {
  [[nodiscard]] std::byte* element(std::size_t index) const { return elements + index * movable.size; }

  Runtime& runtime;
  std::byte* elements;
  std::size_t count;
  const Movable& movable;
  const RecordOrder& order;
  const SortOptions& options;
};

/// Sorts a range that is in order or in reverse order but for a few stragglers, which it gives to `sort`, and merges
/// back. For any other range it returns false, usually after a hundred comparisons.
bool sort_presorted(const RangeToSort& range, FunctionRef<void(std::byte*, std::size_t)> sort);

}  // namespace octad::detail
