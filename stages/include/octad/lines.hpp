// Splitting a text into lines, with vector code.
//
//     octad::for_each_line(chunk.bytes, [&](std::string_view line) { emit(line, 1); });
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <string_view>

namespace octad {

namespace detail {

inline constexpr std::size_t line_window = 2048;

/// Writes where each '\n' is in `window`, which holds at most `line_window` bytes, and returns how many there are.
std::size_t find_newlines(std::string_view window, std::uint16_t* offsets);

/// Calls `visit` with each line. It calls `go_on` now and then, and stops if that returns false.
[[gnu::always_inline]] inline void for_each_line_while(std::string_view text, auto&& visit, auto go_on) {
  std::array<std::uint16_t, line_window> offsets;
  const char* line = text.data();
  for (std::size_t at = 0; at < text.size(); at += line_window) {
    if (!go_on()) return;
    const std::size_t count = find_newlines(text.substr(at, line_window), offsets.data());
    for (std::size_t i = 0; i < count; ++i) {
      const char* const newline = text.data() + at + offsets[i];
      const char* const end = newline != line && newline[-1] == '\r' ? newline - 1 : newline;
      visit(std::string_view(line, end));
      line = newline + 1;
    }
  }
  if (line != text.data() + text.size()) visit(std::string_view(line, text.data() + text.size()));
}

}  // namespace detail

/// Calls `visit` with each line of `text`, without its "\n" or "\r\n".
template <class Visit>
void for_each_line(std::string_view text, Visit&& visit) {
  detail::for_each_line_while(text, visit, [] { return true; });
}

}  // namespace octad
