#pragma once

#include <cstddef>
#include <octad/sort.hpp>

namespace octad::detail {

/// Sorts integers of 2, 4 or 8 bytes in place, with Highway's vqsort.
void sort_integers(std::byte* integers, std::size_t count, std::size_t size, PlainIntegers kind);

}  // namespace octad::detail
