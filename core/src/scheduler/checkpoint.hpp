// A unit that can be long calls these, so that a cancellation need not wait for its end.
#pragma once

#include <algorithm>
#include <cstddef>
#include <span>

#include "scheduler/tuning.hpp"

namespace octad::detail {

/// Whether this thread is running a unit of a call that has been stopped.
bool unit_stopped();
/// Throws `Cancelled` if this thread's unit has been stopped.
void checkpoint();

/// Calls `visit` with spans that cover `items` in order, and has a checkpoint between each two.
template <class T>
void with_checkpoints(std::span<T> items, auto visit) {
  for (;;) {
    const std::size_t count = std::min(items.size(), tuning::max_unit_items);
    visit(items.first(count));
    if (count == items.size()) return;
    items = items.subspan(count);
    checkpoint();
  }
}

}  // namespace octad::detail
