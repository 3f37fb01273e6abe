#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace octad::apps {

struct Pixel {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
};

/// An image's pixels, in no particular order. Transparency, gamma and colour profiles are ignored.
using Pixels = std::vector<Pixel>;

/// Detects the format from the first bytes. Throws `std::runtime_error` for an image that is damaged or cut short.
Pixels decode_image(std::string_view bytes);

Pixels decode_bmp(std::string_view bytes);
Pixels decode_jpeg(std::string_view bytes);
Pixels decode_png(std::string_view bytes);
Pixels decode_pnm(std::string_view bytes);

[[noreturn]] void refuse_cut_short();

/// Scales a sample from 0..`most` to 0..255.
inline std::uint8_t as_byte(std::uint64_t sample, std::uint64_t most) {
  return static_cast<std::uint8_t>((sample * 255 + most / 2) / most);
}

}  // namespace octad::apps
