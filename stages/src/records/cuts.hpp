#pragma once

#include <atomic>
#include <cstddef>
#include <vector>

namespace octad::detail {

/// Where the parts of a merge or a run meet. The units on both sides of a cut search for it, and the first answer
/// stands: if keys compare one way for one and another way for the other, no record may be lost or taken twice.
class Cuts {
 public:
  explicit Cuts(std::size_t parts = 0) : cuts_(parts + 1) {}

  /// Returns the cut before `part`, and calls `search` if no unit has found it yet.
  std::size_t before(std::size_t part, auto search) {
    std::size_t known = cuts_[part].load(std::memory_order_relaxed);
    if (known != 0) return known - 1;
    const std::size_t found = search();
    return cuts_[part].compare_exchange_strong(known, found + 1, std::memory_order_relaxed) ? found : known - 1;
  }

 private:
  std::vector<std::atomic<std::size_t>> cuts_;  // Each holds its cut plus one, or 0 while that is unknown.
};

}  // namespace octad::detail
