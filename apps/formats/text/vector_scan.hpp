#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace octad::apps {

/// The length of the longest prefix that is ASCII.
std::size_t ascii_prefix(std::string_view text);

/// `find_tokens` takes at most `token_window` bytes, and works in steps of `token_step`.
inline constexpr std::size_t token_window = 8192;
inline constexpr std::size_t token_step = 64;

/// Finds runs of ASCII letters, digits and bytes above 127, which one apostrophe may join, and lower-cases ASCII in
/// place. `size` is a multiple of `token_step`, and the last byte is a space. Writes the start and the end of each
/// run to `edges`, which has room for `size` of them, and returns how many it wrote.
std::size_t find_tokens(char* text, std::size_t size, std::uint32_t* edges);

}  // namespace octad::apps
