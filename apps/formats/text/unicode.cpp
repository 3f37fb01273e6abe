#include "formats/text/unicode.hpp"

#include <utf8proc.h>

#include <array>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <memory>
#include <octad/error.hpp>

#include "formats/text/utf8.hpp"

namespace octad::apps {
namespace {

Character look_up(char32_t code) {
  const auto point = static_cast<utf8proc_int32_t>(code);
  const utf8proc_category_t category = utf8proc_category(point);
  const bool mark = category >= UTF8PROC_CATEGORY_MN && category <= UTF8PROC_CATEGORY_ME;
  // The categories L, M and N.
  const bool letter = category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NO;
  const bool hangul_tail = code >= 0x1160 && code <= 0x11FF;  // No other letters join the one before.
  const bool apostrophe = code == U'\'' || code == U'’';
  const bool joiner = apostrophe || code == U'\u200C' || code == U'\u200D';
  const bool soft_hyphen = code == U'\u00AD';
  std::string alone;
  append_utf8(alone, code);
  std::string lower;
  append_utf8(lower, apostrophe ? U'\'' : static_cast<char32_t>(utf8proc_tolower(point)));

  Character character;
  character.lower_bytes = static_cast<std::uint8_t>(lower.copy(character.lower.data(), character.lower.size()));
  character.role = letter        ? Character::Role::letter
                   : joiner      ? Character::Role::joiner
                   : soft_hyphen ? Character::Role::soft_hyphen
                                 : Character::Role::separator;
  character.may_normalise = mark || hangul_tail || soft_hyphen || to_nfc(alone) != alone;
  return character;
}

}  // namespace

Character character_of(char32_t code) {
  // The table is large, but only the memory pages of the scripts in use are touched.
  static std::array<std::atomic<std::uint64_t>, 0x110000> known;
  std::uint64_t bits = known[code].load(std::memory_order_relaxed);
  if (bits == 0) known[code].store(bits = std::bit_cast<std::uint64_t>(look_up(code)), std::memory_order_relaxed);
  return std::bit_cast<Character>(bits);
}

bool is_currency_sign(char32_t code) {
  return utf8proc_category(static_cast<utf8proc_int32_t>(code)) == UTF8PROC_CATEGORY_SC;
}

std::string to_nfc(std::string_view text) {
  utf8proc_uint8_t* bytes = nullptr;
  const utf8proc_ssize_t size =
      utf8proc_map(reinterpret_cast<const utf8proc_uint8_t*>(text.data()), static_cast<utf8proc_ssize_t>(text.size()),
                   &bytes, static_cast<utf8proc_option_t>(UTF8PROC_STABLE | UTF8PROC_COMPOSE));
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> owner(bytes, std::free);
  if (size == UTF8PROC_ERROR_NOMEM) throw std::bad_alloc();
  if (size < 0) throw Error(std::string("cannot normalise the text: ") + utf8proc_errmsg(size));
  return {reinterpret_cast<const char*>(bytes), static_cast<std::size_t>(size)};
}

std::string to_lower_nfc(std::string_view text) {
  const std::string normal = to_nfc(text);
  std::string lower;
  for (text = normal; !text.empty(); text.remove_prefix(decode_utf8(text).bytes)) {
    append_utf8(lower, static_cast<char32_t>(utf8proc_tolower(static_cast<utf8proc_int32_t>(decode_utf8(text).code))));
  }
  return lower;
}

}  // namespace octad::apps
