// What a result holds.
//
//     for (const auto& [key, value] : result) use(key, value);
#pragma once

namespace octad {

/// An element of a `Result`.
template <class Key, class Value>
struct Pair {
  Key key;
  [[no_unique_address]] Value value;
  char : 0;  // Without this, nvcc gives a pair whose value is empty twice its size in device code.
};

}  // namespace octad
