#pragma once

#include <octad/options.hpp>
#include <octad/runtime.hpp>

#include "range_sort/integer_sort.hpp"

namespace octad::detail {

/// A parallel quick-sort in vector code: halves the range until there are `parts`, and sorts each of them.
void integer_quick_sort(Runtime& runtime, const Integers& integers, std::size_t count, std::size_t parts,
                        const SortOptions& options);

}  // namespace octad::detail
