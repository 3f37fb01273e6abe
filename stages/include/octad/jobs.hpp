// Jobs built from lambdas. Any struct with the same members is a job too.
//
//     const auto by_last_digit = octad::map_reduce<int, long>(
//         [](int number, auto& emit) { emit(number % 10, number); }, std::plus<>{});
#pragma once

#include <span>
#include <type_traits>
#include <utility>

namespace octad {

namespace detail {

template <class K, class V>
struct KeepsPairs {
  using Key = K;
  using Value = V;
};

template <class K, class V, class Combine>
struct CombinesValues : KeepsPairs<K, V> {
  [[nodiscard]] V combine(V a, const V& b) const
    requires std::is_invocable_r_v<V, const Combine&, V, const V&>
  {
    return static_cast<V>(combine_function(std::move(a), b));
  }

  Combine combine_function;
};

template <class K, class V, class Reduce>
struct ReducesValues : KeepsPairs<K, V> {
  [[nodiscard]] decltype(auto) reduce(const K& key, std::span<const V> values) const
    requires std::is_invocable_v<const Reduce&, const K&, std::span<const V>>
  {
    return reduce_function(key, values);
  }

  [[nodiscard]] decltype(auto) reduce(const K& key, std::span<V> values) const
    requires(!std::is_invocable_v<const Reduce&, const K&, std::span<const V>> &&
             std::is_invocable_v<const Reduce&, const K&, std::span<V>>)
  {
    return reduce_function(key, values);
  }

  Reduce reduce_function;
};

/// Adds `map` to one of the three parts above.
template <class Part, class Map>
struct LambdaJob : Part {
  template <class Item, class Emit>
    requires std::is_invocable_v<const Map&, const Item&, Emit&>
  [[gnu::always_inline]] void map(const Item& item, Emit& emit) const {
    map_function(item, emit);
  }

  Map map_function;
};

}  // namespace detail

/// `map(item, emit)` emits pairs, and `combine(a, b)` folds the values of each key into one.
template <class Key, class Value, class Map, class Combine>
detail::LambdaJob<detail::CombinesValues<Key, Value, Combine>, Map> map_reduce(Map map, Combine combine) {
  return {{{}, std::move(combine)}, std::move(map)};
}

/// `reduce(key, values)` sees all the values of a key at once. If it takes a `std::span<Value>`, it may reorder them.
template <class Key, class Value, class Map, class Reduce>
detail::LambdaJob<detail::ReducesValues<Key, Value, Reduce>, Map> map_group(Map map, Reduce reduce) {
  return {{{}, std::move(reduce)}, std::move(map)};
}

/// Every pair is kept. There is no grouping unless the run is `.sorted`.
template <class Key, class Value, class Map>
detail::LambdaJob<detail::KeepsPairs<Key, Value>, Map> map_only(Map map) {
  return {{}, std::move(map)};
}

}  // namespace octad
