#include "range_sort/integer_sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <cstdint>
#include <cstring>

namespace octad::detail {
namespace {

template <class Signed>
void sort_as(std::byte* integers, std::size_t count, PlainIntegers kind) {
  const hwy::Sorter sorter;
  const auto sort = [&](auto* keys) {
    kind.descending ? sorter(keys, count, hwy::SortDescending{}) : sorter(keys, count, hwy::SortAscending{});
  };
  kind.is_signed ? sort(reinterpret_cast<Signed*>(integers))
                 : sort(reinterpret_cast<std::make_unsigned_t<Signed>*>(integers));
}

}  // namespace

Integers::Integers(std::byte* data, std::size_t size, PlainIntegers kind)
    : data_(data),
      size_(size),
      kind_(kind),
      flip_((kind.is_signed ? 0 : std::int64_t{-1} << (8 * size - 1)) ^ (kind.descending ? -1 : 0)) {}

std::int64_t Integers::rank(std::size_t index) const {
  const std::size_t unused_bits = 64 - 8 * size_;
  std::int64_t integer = 0;
  std::memcpy(&integer, at(index), size_);
  return (integer << unused_bits >> unused_bits) ^ flip_;
}

void Integers::sort(std::size_t first, std::size_t last) const {
  if (size_ == sizeof(std::int16_t)) sort_as<std::int16_t>(at(first), last - first, kind_);
  if (size_ == sizeof(std::int32_t)) sort_as<std::int32_t>(at(first), last - first, kind_);
  if (size_ == sizeof(std::int64_t)) sort_as<std::int64_t>(at(first), last - first, kind_);
}

}  // namespace octad::detail
