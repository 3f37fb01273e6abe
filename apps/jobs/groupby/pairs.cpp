#include "jobs/groupby/pairs.hpp"

#include <bit>

namespace octad::apps {
namespace {

constexpr std::uint64_t sign_bit = std::uint64_t{1} << 63;

void append_big_endian(std::string& key, std::uint64_t number, unsigned bytes) {
  while (bytes-- != 0) key += static_cast<char>(number >> 8 * bytes);
}

std::uint64_t take_big_endian(std::string_view& key, unsigned bytes) {
  std::uint64_t number = 0;
  for (; bytes != 0; --bytes, key.remove_prefix(1)) number = number << 8 | static_cast<unsigned char>(key.front());
  return number;
}

std::uint64_t in_order(double number) {
  const auto bits = std::bit_cast<std::uint64_t>(number);
  return (bits & sign_bit) != 0 ? ~bits : bits | sign_bit;
}

}  // namespace

Detail::Detail(std::string_view bytes)
    : kind(static_cast<Kind>(take_big_endian(bytes, 1))), measure(take_big_endian(bytes, 2)) {
  if (kind == Kind::text) return;
  if (kind == Kind::value) bytes.remove_prefix(sizeof(double));
  number.scale = static_cast<std::uint16_t>(take_big_endian(bytes, 2));
  if (kind == Kind::value) number.units = static_cast<std::int64_t>(take_big_endian(bytes, 8) ^ sign_bit);
}

void Detail::append_to(std::string& key) const {
  key += '\0';
  key += static_cast<char>(kind);
  append_big_endian(key, measure, 2);
  if (kind == Kind::text) return;
  if (kind == Kind::value) append_big_endian(key, in_order(number.roughly()), 8);
  append_big_endian(key, number.scale, 2);
  if (kind == Kind::value) append_big_endian(key, static_cast<std::uint64_t>(number.units) ^ sign_bit, 8);
}

void append_escaped(std::string& key, std::string_view cell) {
  for (const char byte : cell) {
    if (byte == '\0' || byte == '\1') key += '\1';
    key += byte == '\0' || byte == '\1' ? static_cast<char>(byte + 1) : byte;
  }
}

std::string unescaped(std::string_view cell) {
  std::string text;
  for (std::size_t at = 0; at < cell.size(); ++at)
    text += cell[at] == '\1' ? static_cast<char>(cell[++at] - 1) : cell[at];
  return text;
}

}  // namespace octad::apps
