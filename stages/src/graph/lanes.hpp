// Moves items into, within and out of a staging area that holds one execution, or `vector_lanes` side by side.
#pragma once

#include <span>

#include "graph/layout.hpp"

namespace octad::detail::graph {

/// A staging area in which the items of `lanes` executions are interleaved.
struct Area {
  [[nodiscard]] std::byte* at(Offset offset) const { return data + offset * lanes; }

  std::byte* data;
  std::size_t lanes;
};

/// The input or the output of a pass in the caller's memory. Each execution has `count` consecutive items, which start
/// `stride` items after those of the previous execution.
template <class Byte>
struct StridedItems {
  Byte* first;
  std::size_t item_bytes;
  std::size_t count;
  std::size_t stride;
};

void load_input(const StridedItems<const std::byte>& input, Area area);
void gather_items(Area area, const Gather& gather);
/// Copies the items at `offsets` out of the area, and undoes their interleaving.
void store_output(Area area, const Offset* offsets, const StridedItems<std::byte>& output);

}  // namespace octad::detail::graph
