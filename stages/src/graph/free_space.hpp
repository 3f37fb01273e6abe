#pragma once

#include <algorithm>
#include <cstdint>
#include <map>

namespace octad::detail::graph {

/// A first-fit allocator of offsets in an unbounded space. Its peak is the size that the space really needs.
class FreeSpace {
 public:
  std::size_t take(std::size_t bytes) {
    auto gap = gaps_.extract(std::ranges::find_if(gaps_, [&](auto each) { return each.second - each.first >= bytes; }));
    const std::size_t start = gap.key();
    gap.key() += bytes;
    peak_ = std::max(peak_, gap.key());
    if (gap.key() != gap.mapped()) gaps_.insert(std::move(gap));
    return start;
  }

  void give_back(std::size_t start, std::size_t bytes) {
    const auto after = gaps_.extract(start + bytes);
    const auto gap = gaps_.emplace(start, after ? after.mapped() : start + bytes).first;
    if (gap == gaps_.begin() || std::prev(gap)->second != start) return;
    std::prev(gap)->second = gap->second;
    gaps_.erase(gap);
  }

  [[nodiscard]] std::size_t peak() const { return peak_; }

 private:
  std::map<std::size_t, std::size_t> gaps_{{0, SIZE_MAX}};  // Maps each gap's start to its end.
  std::size_t peak_ = 0;
};

}  // namespace octad::detail::graph
