#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace octad::apps {

/// What word counting needs to know of a character.
struct alignas(8) Character {
  enum class Role : std::uint8_t { unknown, separator, letter, apostrophe };  ///< Marks and numbers count as letters.

  std::array<char, 4> lower{};  ///< The character in lower case, as UTF-8.
  std::uint8_t lower_bytes = 0;
  Role role = Role::unknown;
  bool may_normalise = false;  ///< NFC may change it, or join it to the character before.
  std::uint8_t unused = 0;
};

/// Looks a character up. It asks utf8proc only once for each, and caches the answer.
Character character_of(char32_t code);

/// Returns the NFC form of `text`, which must be valid UTF-8.
std::string to_nfc(std::string_view text);

/// Returns the NFC form of `text` in lower case.
std::string to_lower_nfc(std::string_view text);

}  // namespace octad::apps
