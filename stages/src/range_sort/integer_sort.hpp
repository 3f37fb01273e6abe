#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/sort.hpp>

namespace octad::detail {

/// A range of integers of 2, 4 or 8 bytes, and the vector code that orders parts of it in place.
class Integers {
 public:
  Integers(std::byte* data, std::size_t size, PlainIntegers kind);

  [[nodiscard]] std::byte* at(std::size_t index) const { return data_ + index * size_; }
  /// A number for the integer at `index`, which ascends in the wanted order.
  [[nodiscard]] std::int64_t rank(std::size_t index) const;
  /// Moves the integers whose rank is below `pivot` to the front, and returns where they end. They must have 4 or 8
  /// bytes. If the unit's call stops, it leaves them in any order.
  [[nodiscard]] std::size_t split(std::size_t first, std::size_t last, std::int64_t pivot) const;
  /// Sorts with Highway's vqsort.
  void sort(std::size_t first, std::size_t last) const;

 private:
  std::byte* data_;
  std::size_t size_;
  PlainIntegers kind_;
  std::int64_t flip_;  // The bits that turn an integer, read as signed, into its rank.
};

}  // namespace octad::detail
