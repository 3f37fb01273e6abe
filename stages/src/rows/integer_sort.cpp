#include "rows/integer_sort.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <cstdint>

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

void sort_integers(std::byte* integers, std::size_t count, std::size_t size, PlainIntegers kind) {
  if (size == sizeof(std::int16_t)) sort_as<std::int16_t>(integers, count, kind);
  if (size == sizeof(std::int32_t)) sort_as<std::int32_t>(integers, count, kind);
  if (size == sizeof(std::int64_t)) sort_as<std::int64_t>(integers, count, kind);
}

}  // namespace octad::detail
