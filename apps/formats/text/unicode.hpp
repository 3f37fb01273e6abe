#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace octad::apps {

/// What word counting needs to know of a character.
struct alignas(8) Character {
  enum class Role : std::uint8_t { unknown, separator, letter, apostrophe };  ///< Marks and numbers count as letters.

  std::array<char, 4> lower{};  ///< In UTF-8.
  std::uint8_t lower_bytes = 0;
  Role role = Role::unknown;
  bool may_normalise = false;  ///< NFC may change it, or join it to the character before.
  std::uint8_t unused = 0;
};

/// Asks utf8proc once for each character, and remembers.
Character character_of(char32_t code);

/// `text` is valid UTF-8.
std::string to_nfc(std::string_view text);

/// The same, in lower case too.
std::string to_lower_nfc(std::string_view text);

}  // namespace octad::apps
