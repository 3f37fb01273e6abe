// A short string key that is quicker to emit, if it lies in a buffer with room after it.
//
//     std::array<char, 64 + octad::PaddedView::min_readable> lowered{};
//     emit(octad::PaddedView({lowered.data() + start, size}), 1);
#pragma once

#include <cstddef>
#include <string_view>

namespace octad {

/// A string from whose start `min_readable` bytes may be read, however short it is. What follows it may be anything.
struct PaddedView : std::string_view {
  static constexpr std::size_t min_readable = 16;

  explicit constexpr PaddedView(std::string_view text) : std::string_view(text) {}
};

}  // namespace octad
