// Keys and values are trees of pairs, tuples and arrays. These functions walk their leaves, and copy or move their
// strings.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <octad/detail/text.hpp>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace octad::detail {

enum class Shape { leaf, tuple, array };

template <class T>
struct Fields {
  static constexpr Shape shape = Shape::leaf;
  template <template <class> class Test>
  static constexpr bool all = Test<T>::value;
};

template <class... T>
struct Fields<std::tuple<T...>> {
  static constexpr Shape shape = Shape::tuple;
  template <template <class> class Test>
  static constexpr bool all = (Fields<std::remove_const_t<T>>::template all<Test> && ...);
};

template <class A, class B>
struct Fields<std::pair<A, B>> : Fields<std::tuple<A, B>> {};

template <class T, std::size_t N>
struct Fields<std::array<T, N>> : Fields<std::tuple<T>> {
  static constexpr Shape shape = Shape::array;
};

template <class T>
inline constexpr Shape shape_of = Fields<std::remove_const_t<T>>::shape;

template <class T, template <class> class Test>
inline constexpr bool all_leaves = Fields<std::remove_const_t<T>>::template all<Test>;

/// Calls `visit` with the matching leaves of one or more trees, in order, until it returns true.
template <class Visit, class T, class... More>
OCTAD_FN bool any_leaf(Visit&& visit, T& first, More&... more) {
  if constexpr (shape_of<T> == Shape::leaf) {
    return visit(first, more...);
  } else if constexpr (shape_of<T> == Shape::array) {
    for (std::size_t i = 0; i < first.size(); ++i) {
      if (any_leaf(visit, first[i], more[i]...)) return true;
    }
    return false;
  } else {
    const auto field = [&]<std::size_t I>() { return any_leaf(visit, std::get<I>(first), std::get<I>(more)...); };
    return [&]<std::size_t... I>(std::index_sequence<I...>) {
      return (field.template operator()<I>() || ...);
    }(std::make_index_sequence<std::tuple_size_v<T>>{});
  }
}

template <class T, class Visit>
OCTAD_FN void for_each_leaf(T& tree, Visit&& visit) {
  any_leaf([&](auto& leaf) { return visit(leaf), false; }, tree);
}

template <class T>
struct IsValueLeaf : std::bool_constant<std::is_trivially_copyable_v<T> && std::is_copy_constructible_v<T>> {};

template <class T>
struct IsNoString : std::bool_constant<!std::is_same_v<T, std::string_view> && !std::is_same_v<T, Text>> {};

/// Whether a `T` can be staged as bytes.
template <class T>
inline constexpr bool is_value = all_leaves<T, IsValueLeaf>;

/// Whether copying a `T` means copying strings too.
template <class T>
inline constexpr bool has_strings = is_value<T> && !all_leaves<T, IsNoString>;

/// The size of the strings that `tree` points at.
template <class T>
[[gnu::always_inline]] OCTAD_FN inline std::size_t string_bytes(const T& tree) {
  std::size_t bytes = 0;
  if constexpr (std::is_same_v<T, Text>) {
    bytes = tree.is_long() ? tree.long_view().size() : 0;
  } else if constexpr (has_strings<T>) {
    for_each_leaf(tree, [&]<class Leaf>(const Leaf& leaf) {
      if constexpr (std::is_same_v<Leaf, std::string_view>) bytes += leaf.size();
    });
  }
  return bytes;
}

[[gnu::always_inline]] OCTAD_FN inline const char* copy_below(std::byte*& top, std::string_view text) {
  top -= text.size();
  char* const to = reinterpret_cast<char*>(top);
  copy_bytes(to, text.data(), text.size());
  return to;
}

/// Copies the strings that `tree` points at to just below `top`, which moves down, and points `tree` at the copies. It
/// is inlined by force, since a call would take the caller's `top` out of its register.
template <class T>
[[gnu::always_inline]] OCTAD_FN inline void own_strings(T& tree, [[maybe_unused]] std::byte*& top) {
  if constexpr (std::is_same_v<T, Text>) {
    if (tree.is_long()) tree.point_at(copy_below(top, tree.long_view()));
  } else if constexpr (has_strings<T>) {
    for_each_leaf(tree, [&]<class Leaf>(Leaf& leaf) {
      if constexpr (!IsNoString<std::remove_const_t<Leaf>>::value) {
        const_cast<std::string_view&>(leaf) = {copy_below(top, leaf), leaf.size()};
      }
    });
  }
}

/// Points `tree` at strings that have moved by `distance` bytes, which may wrap around.
template <class T>
void move_strings(T& tree, [[maybe_unused]] std::uintptr_t distance) {
  [[maybe_unused]] const auto moved = [&](std::string_view text) {
    return std::bit_cast<const char*>(std::bit_cast<std::uintptr_t>(text.data()) + distance);
  };
  if constexpr (std::is_same_v<T, Text>) {
    if (tree.is_long()) tree.point_at(moved(tree.long_view()));
  } else if constexpr (has_strings<T>) {
    for_each_leaf(tree, [&]<class Leaf>(Leaf& leaf) {
      if constexpr (!IsNoString<std::remove_const_t<Leaf>>::value) {
        const_cast<std::string_view&>(leaf) = {moved(leaf), leaf.size()};
      }
    });
  }
}

}  // namespace octad::detail
