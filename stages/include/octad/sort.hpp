// Parallel sorts of a range, in place and not stable. If a comparison throws, the range keeps all its elements.
//
//     octad::sort(runtime, numbers);
//     octad::sort_by_key(runtime, people, [](const Person& person) { return person.age; });
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <iterator>
#include <new>
#include <octad/detail/out_of_memory.hpp>
#include <octad/detail/record_order.hpp>
#include <octad/inputs.hpp>
#include <octad/options.hpp>
#include <octad/runtime.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace octad {

namespace detail {

/// How to relocate a range's elements: each is move-constructed in raw memory, and its old place becomes raw.
struct Movable {
  std::size_t size;
  /// The two ranges may overlap.
  void (*relocate)(std::byte* from, std::size_t count, std::byte* to);
  /// Swaps the elements from `first` up with as many from `last` down.
  void (*mirror)(std::byte* first, std::size_t count, std::byte* last);
  /// Relocates each element to its bucket's room, and stops after one that fills it. Returns how many it moved.
  std::size_t (*scatter)(std::byte* from, std::span<const std::uint32_t> buckets, Room* rooms);
  /// Relocates the entries' records, in order.
  void (*gather)(std::span<const SortEntry> entries, std::byte* to);
};

/// Says that a range's elements are integers in their own order, which vector code can sort.
struct PlainIntegers {
  bool is_signed = false;
  bool descending = false;
};

void sort_range(Runtime& runtime, std::byte* elements, std::size_t count, const Movable& movable,
                const RecordOrder& order, std::optional<PlainIntegers> plain, const SortOptions& options);

template <class T>
struct Relocation {
  static void move_one(const std::byte* from, std::byte* to) {
    T& element = const_cast<T&>(record_at<T>(from));
    ::new (to) T(std::move(element));
    element.~T();  // NOLINT(bugprone-use-after-move,clang-analyzer-cplusplus.Move)
  }

  static void relocate(std::byte* from, std::size_t count, std::byte* to) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      std::memmove(to, from, count * sizeof(T));
    } else if (std::less{}(to, from)) {
      for (std::size_t at = 0; at < count * sizeof(T); at += sizeof(T)) move_one(from + at, to + at);
    } else {
      for (std::size_t at = count; at-- != 0;) move_one(from + at * sizeof(T), to + at * sizeof(T));
    }
  }

  static void mirror(std::byte* first, std::size_t count, std::byte* last) {
    alignas(T) std::array<std::byte, sizeof(T)> spare;
    for (std::size_t at = 0; at < count * sizeof(T); at += sizeof(T)) {
      move_one(first + at, spare.data());
      move_one(last - at, first + at);
      move_one(spare.data(), last - at);
    }
  }

  static std::size_t scatter(std::byte* from, std::span<const std::uint32_t> buckets, Room* rooms) {
    for (std::size_t i = 0; i < buckets.size(); ++i) {
      Room& room = rooms[buckets[i]];
      std::byte* const place = std::exchange(room.records, room.records + sizeof(T));
      prefetch(place, 2 * sizeof(T) - 1);
      const bool full = room.size() == 0;
      move_one(from + i * sizeof(T), place);
      if (full) return i + 1;
    }
    return buckets.size();
  }

  static void gather(std::span<const SortEntry> entries, std::byte* to) {
    for (std::size_t i = 0; i < entries.size(); ++i) move_one(entries[i].record, to + i * sizeof(T));
  }
};

template <class T>
inline constexpr Movable movable{sizeof(T), Relocation<T>::relocate, Relocation<T>::mirror, Relocation<T>::scatter,
                                 Relocation<T>::gather};

/// Puts the element at `order[i]` in place `i`, one cycle of the permutation at a time.
template <class Iterator>
void permute(const Iterator& first, std::vector<std::size_t>& order) {
  const auto at = [first](std::size_t index) { return first + static_cast<std::iter_difference_t<Iterator>>(index); };
  for (std::size_t start = 0; start < order.size(); ++start) {
    std::size_t place = start;
    for (; order[place] != start; place = std::exchange(order[place], place)) {
      std::ranges::iter_swap(at(place), at(order[place]));
    }
    order[place] = place;
  }
}

/// `make_order<Record>(element_of)` orders records by the elements that they stand for.
template <class Range, class MakeOrder>
void sort_with(Runtime& runtime, Range& range, MakeOrder make_order, std::optional<PlainIntegers> plain,
               const SortOptions& options) {
  using T = std::ranges::range_value_t<Range>;
  const auto count = static_cast<std::size_t>(std::ranges::distance(range));
  if constexpr (Contiguous<Range> && std::is_nothrow_move_constructible_v<T> && alignof(T) <= max_record_alignment) {
    const auto order = make_order.template operator()<T>([](const T& element) -> const T& { return element; });
    sort_range(runtime, reinterpret_cast<std::byte*>(std::ranges::data(range)), count, movable<T>, order, plain,
               options);
  } else {  // Elements that cannot be relocated safely stay in place, and their indices are sorted instead.
    auto indices = as_library([count] { return std::vector<std::size_t>(count); });
    for (std::size_t i = 0; i < count; ++i) indices[i] = i;
    const auto first = std::ranges::begin(range);
    const auto order = make_order.template operator()<std::size_t>(
        [first](std::size_t index) -> decltype(auto) { return first[static_cast<std::ptrdiff_t>(index)]; });
    sort_range(runtime, reinterpret_cast<std::byte*>(indices.data()), count, movable<std::size_t>, order, {}, options);
    permute(first, indices);
  }
}

/// A `std::string` that will last is sorted as a view. A temporary is passed on by value.
template <class T>
decltype(auto) as_key(T&& key) {
  if constexpr (!std::is_lvalue_reference_v<T>) {
    return std::remove_cvref_t<T>(std::forward<T>(key));
  } else if constexpr (std::is_same_v<std::remove_cvref_t<T>, std::string>) {
    return std::string_view(key);
  } else {
    return std::as_const(key);
  }
}

template <class T>
inline constexpr bool sorts_by_digits = has_digits<T> || std::is_same_v<T, std::string>;

template <class Less, template <class> class Standard, class Ranges, class T>
inline constexpr bool is_one_of =
    std::is_same_v<Less, Standard<void>> || std::is_same_v<Less, Standard<T>> || std::is_same_v<Less, Ranges>;

}  // namespace detail

/// Sorts by `key_of(element)`. Keys without structs in them are radix sorted.
template <std::ranges::random_access_range Range, class KeyOf>
void sort_by_key(Runtime& runtime, Range&& range, KeyOf key_of, const SortOptions& options = {}) {
  const auto make_order = [&]<class Record>(const auto& element_of) {
    return detail::order_by_key<Record>([&key_of, element_of](const Record& record) -> decltype(auto) {
      OCTAD_AS_USER(return detail::as_key(std::invoke(key_of, element_of(record))));
    });
  };
  detail::sort_with(runtime, range, make_order, {}, options);
}

template <std::ranges::random_access_range Range, class Less = std::less<>>
  requires(!std::is_same_v<Less, SortOptions>)
void sort(Runtime& runtime, Range&& range, Less less = {}, const SortOptions& options = {}) {
  using T = std::ranges::range_value_t<Range>;
  constexpr bool ascending = detail::is_one_of<Less, std::less, std::ranges::less, T>;
  constexpr bool descending = detail::is_one_of<Less, std::greater, std::ranges::greater, T>;
  const auto make_order = [&]<class Record>(const auto& element_of) {
    if constexpr (detail::sorts_by_digits<T> && (ascending || descending) &&
                  std::is_reference_v<std::ranges::range_reference_t<Range>>) {
      auto key_of = [element_of](const Record& record) -> decltype(auto) { return detail::as_key(element_of(record)); };
      return detail::DigitOrder<Record, decltype(key_of), descending>(key_of);
    } else {
      auto by_less = [&less, element_of](const Record& a, const Record& b) -> bool {
        OCTAD_AS_USER(return std::invoke(less, element_of(a), element_of(b)));
      };
      return detail::ComparisonOrder<Record, decltype(by_less)>(by_less);
    }
  };
  constexpr bool plain = std::is_integral_v<T> && sizeof(T) >= 2 && sizeof(T) <= 8 && (ascending || descending);
  detail::sort_with(runtime, range, make_order,
                    plain ? std::optional(detail::PlainIntegers{std::is_signed_v<T>, descending}) : std::nullopt,
                    options);
}

template <std::ranges::random_access_range Range>
void sort(Runtime& runtime, Range&& range, const SortOptions& options) {
  octad::sort(runtime, range, std::less<>{}, options);
}

}  // namespace octad
