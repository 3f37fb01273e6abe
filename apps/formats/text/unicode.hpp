#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

namespace octad::apps {

/// What word counting needs to know of a character.
struct alignas(8) Character {
  /// Marks and numbers count as letters. One joiner, such as an apostrophe, may stand between two of those.
  enum class Role : std::uint8_t { unknown, separator, letter, joiner, soft_hyphen };

  std::array<char, 4> lower{};  ///< The character as a word has it, in lower case and UTF-8.
  std::uint8_t lower_bytes = 0;
  Role role = Role::unknown;
  bool may_normalise = false;  ///< It may be dropped, changed by NFC, or joined to the character before.
  std::uint8_t unused = 0;
};

/// Looks a character up. It asks utf8proc only once for each, and caches the answer.
Character character_of(char32_t code);

bool is_currency_sign(char32_t code);

/// Returns the NFC form of `text`, which must be valid UTF-8.
std::string to_nfc(std::string_view text);

/// Returns the NFC form of `text` in lower case.
std::string to_lower_nfc(std::string_view text);

}  // namespace octad::apps
