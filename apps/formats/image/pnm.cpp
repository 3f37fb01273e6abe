// Decodes Netpbm's grey and colour images, in text or binary.
#include <algorithm>
#include <charconv>
#include <stdexcept>

#include "formats/image/image.hpp"

namespace octad::apps {

namespace {

std::uint32_t take_number(std::string_view& text) {
  for (;;) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n\v\f"), text.size()));
    if (!text.starts_with('#')) break;
    text.remove_prefix(std::min(text.find_first_of("\r\n"), text.size()));
  }
  if (text.empty()) refuse_cut_short();
  std::uint32_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{}) throw std::runtime_error("the PPM image has something else where a number should be");
  text.remove_prefix(static_cast<std::size_t>(end - text.data()));
  return number;
}

}  // namespace

void decode_pnm(std::string_view bytes, PixelSink& pixels) {
  const bool is_text = bytes[1] < '5';
  const bool is_grey = bytes[1] == '2' || bytes[1] == '5';
  bytes.remove_prefix(2);
  const std::uint64_t width = take_number(bytes);
  const std::uint64_t count = width * take_number(bytes);
  const std::uint32_t most = take_number(bytes);
  if (most == 0 || most > 0xFFFF) throw std::runtime_error("the PPM image's greatest value is not from 1 to 65535");
  const std::size_t sample_bytes = is_text || most > 0xFF ? 2 : 1;  // In text, a sample takes at least two bytes.
  if (!is_text) bytes.remove_prefix(std::min<std::size_t>(1, bytes.size()));
  if (bytes.size() / sample_bytes / (is_grey ? 1 : 3) < count) refuse_cut_short();

  const auto take_sample = [&] {
    std::uint32_t sample = is_text ? take_number(bytes) : 0;
    for (std::size_t byte = 0; !is_text && byte < sample_bytes; ++byte, bytes.remove_prefix(1))
      sample = sample << 8 | static_cast<unsigned char>(bytes.front());
    if (sample > most) throw std::runtime_error("the PPM image has a value above its greatest");
    return most == 0xFF ? static_cast<std::uint8_t>(sample) : as_byte(sample, most);
  };
  for (std::uint64_t done = 0; done < count; ++done) {
    const std::uint8_t first = take_sample();
    pixels.put(is_grey ? Pixel{first, first, first} : Pixel{first, take_sample(), take_sample()});
  }
}

}  // namespace octad::apps
