#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace octad::apps {

struct Decoded {
  char32_t code = 0;
  std::size_t bytes = 0;  ///< 0 if the bytes are not valid UTF-8.
};

/// Decodes the first character of `text`, which must not be empty. It is inline, since it runs for each character of
/// most scripts.
inline Decoded decode_utf8(std::string_view text) {
  const char32_t lead = static_cast<unsigned char>(text[0]);
  if (lead < 0x80) return {lead, 1};
  const std::size_t bytes = lead < 0xE0 ? 2 : lead < 0xF0 ? 3 : 4;
  if (lead < 0xC2 || lead > 0xF4 || text.size() < bytes) return {};
  char32_t code = lead & (0x7FU >> bytes);
  for (std::size_t i = 1; i < bytes; ++i) {
    const char32_t byte = static_cast<unsigned char>(text[i]);
    if ((byte & 0xC0) != 0x80) return {};
    code = code << 6 | (byte & 0x3F);
  }
  const bool overlong = (bytes == 3 && code < 0x800) || (bytes == 4 && code < 0x10000);
  const bool surrogate = code >= 0xD800 && code < 0xE000;
  return overlong || surrogate || code > 0x10FFFF ? Decoded{} : Decoded{code, bytes};
}

void append_utf8(std::string& text, char32_t code);

/// The character that a byte above 127 is in Windows-1252.
char32_t from_windows_1252(char byte);

/// The length of the longest prefix that is valid UTF-8.
std::size_t valid_utf8_prefix(std::string_view text);

/// Reads each byte that is not valid UTF-8 as Windows-1252.
std::string to_utf8(std::string_view text);

}  // namespace octad::apps
