// Whether two results hold the same pairs, in whatever order.
#pragma once

#include <algorithm>
#include <concepts>
#include <octad/detail/keys.hpp>
#include <octad/result.hpp>
#include <octad/sort.hpp>
#include <optional>
#include <vector>

namespace octad::detail {

// A container or a tuple declares `==` even if its elements have none.
template <class T>
struct HasEquality : std::bool_constant<std::equality_comparable<T>> {};
template <std::ranges::range T>
  requires(!std::is_same_v<T, std::ranges::range_value_t<T>>)
struct HasEquality<T>
    : std::bool_constant<std::equality_comparable<T> && all_leaves<std::ranges::range_value_t<T>, HasEquality>> {};

template <class Key, class Value>
std::vector<const Pair<Key, Value>*> in_key_order(Runtime& runtime, const Result<Key, Value>& result) {
  std::vector<const Pair<Key, Value>*> pairs;
  pairs.reserve(result.size());
  for (const auto& pair : result) pairs.push_back(&pair);
  octad::sort_by_key(runtime, pairs, [](const Pair<Key, Value>* pair) -> const Key& { return pair->key; });
  return pairs;
}

/// Both are in the order of their keys. How many pairs a key has is a matter of its values.
template <class Pair>
bool have_same_keys(const std::vector<const Pair*>& a, const std::vector<const Pair*>& b) {
  auto left = a.begin();
  auto right = b.begin();
  while (left != a.end() && right != b.end() && key_equal((*left)->key, (*right)->key)) {
    const auto is_equal = [first = *left](const Pair* pair) { return key_equal(pair->key, first->key); };
    left = std::find_if_not(left + 1, a.end(), is_equal);
    right = std::find_if_not(right + 1, b.end(), is_equal);
  }
  return left == a.end() && right == b.end();
}

template <class Key, class Value>
// NOLINTNEXTLINE(performance-unnecessary-value-param): it sorts them, where the values have an order.
std::optional<bool> have_same_values(std::vector<const Pair<Key, Value>*> a, std::vector<const Pair<Key, Value>*> b) {
  if constexpr (all_leaves<Value, HasEquality>) {
    if (a.size() != b.size()) return false;
    const auto are_same = [](const auto* x, const auto* y) {
      if constexpr (has_digits<Value>) return key_equal(x->key, y->key) && key_equal(x->value, y->value);
      return key_equal(x->key, y->key) && x->value == y->value;
    };
    for (auto first = a.begin(), other = b.begin(); first != a.end();) {
      const auto last =
          std::find_if(first + 1, a.end(), [&](const auto* pair) { return !key_equal(pair->key, (*first)->key); });
      const auto other_last = other + (last - first);
      if constexpr (has_digits<Value>) {  // This spares a key of many values a search in quadratic time.
        const auto by_value = [](const auto* x, const auto* y) { return key_less(x->value, y->value); };
        std::sort(first, last, by_value);
        std::sort(other, other_last, by_value);
      }
      if (!std::is_permutation(std::exchange(first, last), last, std::exchange(other, other_last), are_same))
        return false;
    }
    return true;
  } else {
    return std::nullopt;
  }
}

}  // namespace octad::detail
