// Parallel sorts that keep equal elements in their order. If a comparison throws, the range keeps all its elements.
//
//     octad::stable_sort(runtime, rows, [](const Row& a, const Row& b) { return a.date < b.date; });
//     octad::stable_sort_by_key(runtime, people, &Person::age);
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <octad/detail/merge_sort.hpp>
#include <octad/detail/whole_passes.hpp>
#include <octad/sort.hpp>
#include <ranges>
#include <span>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace octad {

namespace detail {

/// Puts the element at `index_at(i)` in place `i`.
template <class Range>
void reorder(Runtime& runtime, Range& range, std::size_t count, auto index_at, const SortOptions& options) {
  using T = std::ranges::range_value_t<Range>;
  const auto first = std::ranges::begin(range);
  if constexpr (std::is_lvalue_reference_v<std::ranges::range_reference_t<Range>> &&
                std::is_nothrow_move_constructible_v<T> && std::is_nothrow_move_assignable_v<T>) {
    const RawArray<T> spare(count);
    WholePasses passes(runtime, count, 4096, options);
    const auto gather = [&](std::size_t begin, std::size_t size) {
      for (std::size_t i = begin; i < begin + size; ++i)
        std::construct_at(spare.data() + i, std::move(first[static_cast<std::ptrdiff_t>(index_at(i))]));
    };
    const auto move_back = [&](std::size_t begin, std::size_t size) {
      std::move(spare.data() + begin, spare.data() + begin + size, first + static_cast<std::ptrdiff_t>(begin));
      std::destroy_n(spare.data() + begin, size);
    };
    passes.run(gather, gather);
    passes.run(move_back, move_back);
    passes.rethrow_any_error();
  } else {
    auto order = as_library([count] { return std::vector<std::size_t>(count); });
    for (std::size_t i = 0; i < count; ++i) order[i] = index_at(i);
    permute(first, order);
  }
}

/// Sorts an entry `entry_for(i)` for each element, and then moves each element once.
template <class Range>
void sort_through_entries(Runtime& runtime, Range& range, auto entry_for, auto sort_entries, auto index_of,
                          const SortOptions& options) {
  using Entry = decltype(entry_for(std::size_t{}));
  static_assert(std::is_trivially_destructible_v<Entry>);
  const auto count = static_cast<std::size_t>(std::ranges::distance(range));
  if (count < 2) return;
  const RawArray<Entry> entries(count);
  const auto make = [&](std::size_t begin, std::size_t end) {
    for (std::size_t i = begin; i < end; ++i) std::construct_at(entries.data() + i, entry_for(i));
  };
  run_loop(runtime, count, make, {.priority = options.priority}, options.max_workers);
  sort_entries(std::span(entries.data(), count));
  reorder(
      runtime, range, count, [&](std::size_t i) { return index_of(entries.data()[i]); }, options);
}

template <class Range>
concept Relocatable = Contiguous<Range> && std::is_nothrow_move_constructible_v<std::ranges::range_value_t<Range>>;

/// Elements that cannot be relocated safely stay in place, and their indices are sorted instead.
template <class Range, class Less>
void stable_sort_by_comparison(Runtime& runtime, Range& range, Less less, const SortOptions& options) {
  if constexpr (Relocatable<Range>) {
    merge_sort(runtime, std::span(std::ranges::data(range), std::ranges::size(range)), less, options);
  } else {
    const auto by_element = [&less, first = std::ranges::begin(range)](std::size_t a, std::size_t b) -> bool {
      return less(first[static_cast<std::ptrdiff_t>(a)], first[static_cast<std::ptrdiff_t>(b)]);
    };
    sort_through_entries(
        runtime, range, [](std::size_t index) { return index; },
        [&](std::span<std::size_t> indices) { merge_sort(runtime, indices, by_element, options); }, std::identity{},
        options);
  }
}

}  // namespace detail

template <std::ranges::random_access_range Range, class Less = std::less<>>
  requires(!std::is_same_v<Less, SortOptions>)
void stable_sort(Runtime& runtime, Range&& range, Less less = {}, const SortOptions& options = {}) {
  using T = std::ranges::range_value_t<Range>;
  constexpr bool own_order = detail::is_one_of<Less, std::less, std::ranges::less, T> ||
                             detail::is_one_of<Less, std::greater, std::ranges::greater, T>;
  if constexpr (own_order && (std::is_integral_v<T> || std::is_same_v<T, std::string>)) {
    octad::sort(runtime, range, less, options);  // Equal elements cannot be told apart.
  } else {
    const auto by_less = [&less](const auto& a, const auto& b) -> bool { return std::invoke(less, a, b); };
    detail::stable_sort_by_comparison(runtime, range, by_less, options);
  }
}

template <std::ranges::random_access_range Range>
void stable_sort(Runtime& runtime, Range&& range, const SortOptions& options) {
  octad::stable_sort(runtime, range, std::less<>{}, options);
}

/// Sorts by `key_of(element)`, in the order of `sort_by_key`.
template <std::ranges::random_access_range Range, class KeyOf>
void stable_sort_by_key(Runtime& runtime, Range&& range, KeyOf key_of, const SortOptions& options = {}) {
  using T = std::ranges::range_value_t<Range>;
  const auto key = [&key_of](const auto& element) -> decltype(auto) {
    return detail::as_key(std::invoke(key_of, element));
  };
  using Key = std::remove_cvref_t<decltype(key(std::declval<const T&>()))>;
  // Radix sorting entries pays where elements are dear to move, or keys to compare.
  constexpr bool is_cheap =
      (std::is_integral_v<Key> || std::is_enum_v<Key>)&&detail::Relocatable<Range> && sizeof(T) <= 32;
  if constexpr (!is_cheap && detail::is_key<Key> && detail::has_digits<Key> &&
                std::is_reference_v<std::ranges::range_reference_t<Range>>) {
    // With its index, each key is distinct, so any sort is stable.
    using Entry = std::pair<Key, std::size_t>;
    const auto first = std::ranges::begin(range);
    detail::sort_through_entries(
        runtime, range, [&](std::size_t i) { return Entry(key(first[static_cast<std::ptrdiff_t>(i)]), i); },
        [&](std::span<Entry> entries) { octad::sort_by_key(runtime, entries, std::identity{}, options); },
        [](const Entry& entry) { return entry.second; }, options);
  } else {
    // Keys are compared as a job's are, and so as the user's code inside the library's.
    const auto sort = [&] {
      detail::stable_sort_by_comparison(runtime, range, detail::KeyLess<decltype(key)>{key}, options);
    };
    detail::as_library([&] { detail::as_user(sort); });
  }
}

}  // namespace octad
