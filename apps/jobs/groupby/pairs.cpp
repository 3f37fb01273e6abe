#include "jobs/groupby/pairs.hpp"

#include <bit>
#include <cstring>

namespace octad::apps {
namespace {

using TagBytes = std::array<char, sizeof(Tag)>;
static_assert(std::endian::native == std::endian::little && Tag::room == 1 + sizeof(Tag));

}  // namespace

std::string_view group_in(std::string_view key, std::size_t cells) {
  std::size_t size = 0;
  for (std::size_t cell = 0; cell < cells; ++cell)
    size = std::min(key.find('\0', cell == 0 ? 0 : size + 1), key.size());
  return key.substr(0, size);
}

Tag Tag::read(std::string_view bytes) {
  TagBytes whole{};
  if (!bytes.empty()) bytes.copy(whole.data(), whole.size(), 1);
  return std::bit_cast<Tag>(whole);
}

char* Tag::write(char* out) const {
  std::uint64_t front = part;
  for (std::size_t lane = 0; lane < max_lanes; ++lane) front |= std::uint64_t{unusual_scales[lane]} << 16 * (lane + 1);
  *out = '\0';
  std::memcpy(out + 1, &front, sizeof front);
  std::memcpy(out + 1 + sizeof front, &section, sizeof section);
  const auto bits = static_cast<std::size_t>(section != 0 ? 64 + std::bit_width(section) : std::bit_width(front));
  return out + (bits + 7) / 8 + (bits != 0 ? 1 : 0);
}

char* write_escaped(char* out, std::string_view cell) {
  for (const char byte : cell) {
    if (byte == '\0' || byte == '\1') *out++ = '\1';
    *out++ = byte == '\0' || byte == '\1' ? static_cast<char>(byte + 1) : byte;
  }
  return out;
}

std::string unescaped(std::string_view cell) {
  std::string text;
  for (std::size_t at = 0; at < cell.size(); ++at)
    text += cell[at] == '\1' ? static_cast<char>(cell[++at] - 1) : cell[at];
  return text;
}

}  // namespace octad::apps
