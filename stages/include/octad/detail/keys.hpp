// What makes a type a key: its equality, order and hash, and its digits for radix sorting.
#pragma once

#include <bit>
#include <concepts>
#include <cstdint>
#include <limits>
#include <octad/detail/fields.hpp>
#include <octad/detail/out_of_memory.hpp>

namespace octad::detail {

/// A leaf whose order is that of one unsigned word.
template <class T>
concept Scalar = (std::is_arithmetic_v<T> || std::is_enum_v<T>)&&sizeof(T) <= sizeof(std::uint64_t);

template <class T>
concept String = !IsNoString<T>::value;

template <class T>
concept Ordered = requires(const T& a) {
  { a == a } -> std::convertible_to<bool>;
  { a < a } -> std::convertible_to<bool>;
};

template <class T>
struct IsKeyLeaf : std::bool_constant<IsValueLeaf<T>::value && Ordered<T> && !std::is_pointer_v<T>> {};

template <class T>
struct IsHashable
    : std::bool_constant<String<T> || std::is_arithmetic_v<T> || std::has_unique_object_representations_v<T>> {};

template <class T>
struct HasDigits : std::bool_constant<String<T> || Scalar<T>> {};

template <class T>
inline constexpr bool is_key = all_leaves<T, IsKeyLeaf>;
template <class T>
inline constexpr bool is_hashable = all_leaves<T, IsHashable>;
template <class T>
inline constexpr bool has_digits = all_leaves<T, HasDigits>;

/// Gives +0.0 for both zeros, and one positive NaN for every NaN.
template <std::floating_point T>
OCTAD_FN T canonical(T number) {
  if (number != number) return std::numeric_limits<T>::quiet_NaN();  // NOLINT(misc-redundant-expression)
  return number == 0 ? T{0} : number;
}

template <Scalar T>
OCTAD_FN std::uint64_t ordered_word(T scalar) {
  if constexpr (std::is_enum_v<T>) {
    return ordered_word(static_cast<std::underlying_type_t<T>>(scalar));
  } else if constexpr (std::is_floating_point_v<T>) {
    const auto bits = std::bit_cast<std::int64_t>(canonical(static_cast<double>(scalar)));
    return static_cast<std::uint64_t>(bits ^ ((bits >> 63) | std::numeric_limits<std::int64_t>::min()));
  } else if constexpr (std::is_signed_v<T>) {
    return static_cast<std::uint64_t>(std::int64_t{scalar} ^ std::numeric_limits<std::int64_t>::min());
  } else {
    return scalar;
  }
}

template <class T>
[[gnu::always_inline]] OCTAD_FN inline bool key_equal(const T& a, const T& b) {
  if constexpr (shape_of<T> != Shape::leaf) {
    return !any_leaf([](const auto& x, const auto& y) { return !key_equal(x, y); }, a, b);
  } else if constexpr (std::is_floating_point_v<T>) {
    return a == b || (a != a && b != b);  // NOLINT(misc-redundant-expression)
  } else if constexpr (Scalar<T> || has_strings<T>) {
    return a == b;
  } else {
    OCTAD_AS_USER(return a == b);
  }
}

template <class T>
OCTAD_FN bool key_less(const T& a, const T& b) {
  if constexpr (shape_of<T> != Shape::leaf) {
    bool less = false;
    any_leaf([&](const auto& x, const auto& y) { return (less = key_less(x, y)) || key_less(y, x); }, a, b);
    return less;
  } else if constexpr (std::is_floating_point_v<T>) {
    return a < b || (a == a && b != b);  // NOLINT(misc-redundant-expression)
  } else if constexpr (Scalar<T> || has_strings<T>) {
    return a < b;
  } else {
    OCTAD_AS_USER(return a < b);
  }
}

template <class T>
[[gnu::always_inline]] OCTAD_FN inline std::uint64_t key_hash(const T& key, std::uint64_t seed) {
  if constexpr (std::is_same_v<T, Text>) {
    return key.hash(seed);
  } else if constexpr (std::is_same_v<T, std::string_view>) {
    return hash_bytes(key.data(), key.size(), seed);
  } else if constexpr (std::is_floating_point_v<T>) {
    return hash_word(ordered_word(static_cast<double>(key)), seed);
  } else if constexpr (Scalar<T>) {
    return hash_word(static_cast<std::uint64_t>(key), seed);
  } else if constexpr (std::has_unique_object_representations_v<T> && !has_strings<T>) {
    return hash_bytes(reinterpret_cast<const char*>(&key), sizeof key, seed);
  } else {
    for_each_leaf(key, [&](const auto& leaf) { seed = key_hash(leaf, seed); });
    return seed;
  }
}

// A key's digits are words that order it like the letters of a dictionary, and no key's digits start another's. A
// scalar is one digit. A string has one for every 7 bytes; its lowest byte counts them, or is 8 if more follow.

inline constexpr std::size_t digit_bytes = 7;

OCTAD_FN inline std::string_view view_of(std::string_view text) { return text; }
OCTAD_FN inline std::string_view view_of(const Text& text) { return text.view(); }

template <class T>
OCTAD_FN std::size_t digit_count(const T& key) {
  std::size_t count = 0;
  for_each_leaf(key, [&]<class Leaf>(const Leaf& leaf) {
    ++count;
    if constexpr (String<Leaf>) count += view_of(leaf).empty() ? 0 : (view_of(leaf).size() - 1) / digit_bytes;
  });
  return count;
}

/// The `depth` must be below the key's `digit_count`.
template <class T>
OCTAD_FN std::uint64_t key_digit(const T& key, std::size_t depth) {
  if constexpr (Scalar<T>) {
    return ordered_word(key);
  } else if constexpr (String<T>) {
    const std::string_view text = view_of(key);
    const char* const bytes = text.data() + depth * digit_bytes;
    const std::size_t rest = text.size() - depth * digit_bytes;
    if (rest > digit_bytes) return (big_endian(load(bytes)) & ~std::uint64_t{0xFF}) | (digit_bytes + 1);
    return big_endian(load_few(bytes, rest)) | rest;
  } else {
    std::uint64_t digit = 0;
    const auto take = [&](const auto& leaf) {
      const std::size_t count = digit_count(leaf);
      if (depth < count) digit = key_digit(leaf, depth);
      return std::exchange(depth, depth - count) < count;
    };
    any_leaf(take, key);
    return digit;
  }
}

/// How a key is kept between the stages.
template <class Key>
using Stored = std::conditional_t<std::is_same_v<Key, std::string_view>, Text, Key>;

template <class T>
struct IsNoFloat : std::bool_constant<!std::is_floating_point_v<T>> {};

template <class Key>
[[gnu::always_inline]] OCTAD_FN inline Stored<Key> to_stored(const Key& key) {
  Stored<Key> stored(key);
  if constexpr (!all_leaves<Key, IsNoFloat>) {
    for_each_leaf(stored, []<class Leaf>(Leaf& leaf) {
      if constexpr (std::is_floating_point_v<Leaf>) leaf = canonical(leaf);
    });
  }
  return stored;
}
[[gnu::always_inline]] inline Text to_stored(PaddedView key) { return Text(key); }

template <class Key>
OCTAD_FN const Key& from_stored(const Key& key) {
  return key;
}
OCTAD_FN inline std::string_view from_stored(const Text& key) { return key.view(); }

}  // namespace octad::detail
