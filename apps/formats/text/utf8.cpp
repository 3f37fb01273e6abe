#include "formats/text/utf8.hpp"

#include <utf8proc.h>

#include <array>

#include "formats/text/vector_scan.hpp"

namespace octad::apps {

void append_utf8(std::string& text, char32_t code) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const auto size = static_cast<std::size_t>(utf8proc_encode_char(static_cast<utf8proc_int32_t>(code), bytes.data()));
  text.append(reinterpret_cast<const char*>(bytes.data()), size);
}

// Windows-1252 differs from Latin-1 only from 0x80 to 0x9F. Its five unassigned bytes stay control characters, as in
// browsers.
char32_t from_windows_1252(char byte) {
  constexpr std::u32string_view from_0x80 = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  static_assert(from_0x80.size() == 32);
  const char32_t code = static_cast<unsigned char>(byte);
  return code < 0xA0 ? from_0x80[code - 0x80] : code;
}

std::string to_utf8(std::string_view text) {
  std::string valid;
  for (std::size_t size = valid_utf8_prefix(text); size != text.size(); size = valid_utf8_prefix(text)) {
    valid += text.substr(0, size);
    append_utf8(valid, from_windows_1252(text[size]));
    text.remove_prefix(size + 1);
  }
  return valid += text;
}

std::size_t valid_utf8_prefix(std::string_view text) {
  // After one character that is not ASCII, more tend to follow, so this many bytes are decoded before the next scan.
  constexpr std::size_t between_scans = 256;
  std::size_t at = 0;
  while (at < text.size()) {
    at += ascii_prefix(text.substr(at));
    for (const std::size_t end = std::min(text.size(), at + between_scans); at < end;) {
      const std::size_t bytes = decode_utf8(text.substr(at)).bytes;
      if (bytes == 0) return at;
      at += bytes;
    }
  }
  return at;
}

}  // namespace octad::apps
