// BMP is decoded here, because no packaged decoder both reads run lengths and notices that a file is cut short.
#include <algorithm>
#include <array>
#include <bit>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "formats/image/image.hpp"

namespace octad::apps {

namespace {

class Bitmap {
 public:
  explicit Bitmap(std::string_view bytes) : bytes_(bytes) {
    constexpr std::size_t os2_header = 12;
    const std::size_t header = number(14, 4);
    const bool is_os2 = header == os2_header;
    const std::int64_t width = is_os2 ? number(18, 2) : std::int64_t{static_cast<std::int32_t>(number(18, 4))};
    const std::int64_t height = is_os2 ? number(20, 2) : std::int64_t{static_cast<std::int32_t>(number(22, 4))};
    if (header < os2_header || width <= 0 || height == 0) refuse("its header is damaged");
    width_ = static_cast<std::size_t>(width);
    height_ = static_cast<std::size_t>(std::abs(height));
    bits_ = number(is_os2 ? 24 : 28, 2);
    method_ = header >= 20 ? number(30, 4) : plain;
    start_ = number(10, 4);
    if (bits_ == 16) masks_ = {0x7C00, 0x3E0, 0x1F};
    if (has_masks()) masks_ = {number(54, 4), number(58, 4), number(62, 4)};
    const std::size_t entry = is_os2 ? 3 : 4;
    for (std::size_t at = 14 + header; at + entry <= start_ && palette_.size() < 256; at += entry)
      palette_.push_back(colour_of(number(at, 3)));
  }

  void decode(PixelSink& pixels) const {
    if ((method_ == runs_of_8 && bits_ == 8) || (method_ == runs_of_4 && bits_ == 4)) return decode_runs(pixels);
    const bool known_bits = bits_ == 24 || (std::has_single_bit(bits_) && bits_ <= 32);
    if (!known_bits || (method_ != plain && !has_masks())) {
      refuse(std::to_string(bits_) + " bits a pixel with compression " + std::to_string(method_) + " is not supported");
    }
    const std::size_t stride = (width_ * bits_ + 31) / 32 * 4;
    if (height_ - 1 > bytes_.size() / stride) refuse_cut_short();
    for (std::size_t row = start_; row < start_ + height_ * stride; row += stride) {
      for (std::size_t column = 0; column < width_; ++column) {
        pixels.put(bits_ <= 8 ? indexed(row, column) : colour_of(number(row + column * (bits_ / 8), bits_ / 8)));
      }
    }
  }

 private:
  enum Method : std::uint32_t { plain = 0, runs_of_8 = 1, runs_of_4 = 2, masks = 3, masks_with_alpha = 6 };

  [[noreturn]] static void refuse(const std::string& cause) {
    throw std::runtime_error("cannot read the BMP image: " + cause);
  }

  [[nodiscard]] bool has_masks() const { return (method_ == masks || method_ == masks_with_alpha) && bits_ >= 16; }

  [[nodiscard]] std::uint32_t number(std::size_t at, std::size_t size) const {
    std::uint32_t little_endian = 0;
    if (at + size > bytes_.size()) refuse_cut_short();
    bytes_.copy(reinterpret_cast<char*>(&little_endian), size, at);
    return little_endian;
  }

  [[nodiscard]] Pixel colour_of(std::uint32_t bits) const {
    const auto channel = [bits](std::uint32_t mask) {
      return mask == 0 ? std::uint8_t{0} : as_byte(bits & mask, mask);
    };
    return {channel(masks_[0]), channel(masks_[1]), channel(masks_[2])};
  }

  /// The colour of the `index`th pixel of those that are packed from `at`.
  [[nodiscard]] Pixel indexed(std::size_t at, std::size_t index) const {
    const std::size_t bit = index * bits_;
    const std::size_t entry = number(at + bit / 8, 1) >> (8 - bits_ - bit % 8) & ((1U << bits_) - 1);
    if (entry >= palette_.size()) refuse("a pixel is not in its palette");
    return palette_[entry];
  }

  // Pixels that the runs skip have the palette's first colour.
  void decode_runs(PixelSink& pixels) const {
    // Skipped pixels take no bytes, so without a limit a damaged size would take for ever. Two bytes draw up to 255
    // pixels, hence the 128.
    constexpr std::size_t most_skipped = std::size_t{1} << 26;
    if (palette_.empty()) refuse("its header is damaged");
    if (width_ * height_ > most_skipped + 128 * bytes_.size()) refuse("its header gives far more pixels than it holds");
    std::size_t column = 0;
    std::size_t row = 0;
    std::size_t drawn = 0;
    const auto put = [&](std::size_t at, std::size_t index) {
      if (column++ >= width_) return;
      pixels.put(indexed(at, index));
      ++drawn;
    };
    for (std::size_t at = start_; row < height_; at += 2) {
      const std::size_t length = number(at, 1);
      const std::size_t code = number(at + 1, 1);
      for (std::size_t i = 0; i < length; ++i) put(at + 1, i % (8 / bits_));
      if (length != 0) continue;
      if (code < 2) {  // Code 0 ends a row, and code 1 ends the image.
        column = 0;
        row = code == 0 ? row + 1 : height_;
      } else if (code == 2) {
        at += 2;
        column += number(at, 1);
        row += number(at + 1, 1);
      } else {
        for (std::size_t i = 0; i < code; ++i) put(at + 2, i);
        at += (code * bits_ + 15) / 16 * 2;
      }
    }
    for (; drawn < width_ * height_; ++drawn) pixels.put(palette_.front());
  }

  std::string_view bytes_;
  std::size_t width_ = 0;
  std::size_t height_ = 0;
  std::size_t bits_ = 0;
  std::uint32_t method_ = plain;
  std::size_t start_ = 0;
  std::array<std::uint32_t, 3> masks_{0xFF0000, 0xFF00, 0xFF};
  Pixels palette_;
};

}  // namespace

void decode_bmp(std::string_view bytes, PixelSink& pixels) { Bitmap(bytes).decode(pixels); }

}  // namespace octad::apps
