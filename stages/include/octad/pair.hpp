// What a result holds.
//
//     for (const auto& [key, value] : result) use(key, value);
#pragma once

#include <type_traits>
#include <utility>

namespace octad {

/// An element of a `Result`.
template <class Key, class Value>
struct Pair {
  /// So a result can fill a `std::map`, also one that owns its strings.
  template <class First, class Second>
    requires(std::is_constructible_v<First, const Key&> && std::is_constructible_v<Second, const Value&>)
  constexpr operator std::pair<First, Second>() const {  // NOLINT(google-explicit-constructor)
    return std::pair<First, Second>(key, value);
  }

  Key key;
  [[no_unique_address]] Value value;
  char : 0;  // Without this, nvcc gives a pair whose value is empty twice its size in device code.
};

}  // namespace octad
