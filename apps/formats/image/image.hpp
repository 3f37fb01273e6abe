#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

namespace octad::apps {

struct Pixel {
  std::uint8_t red;
  std::uint8_t green;
  std::uint8_t blue;
};

/// An image's pixels, in no particular order. Transparency, gamma and colour profiles are ignored.
using Pixels = std::vector<Pixel>;

/// Collects the pixels that decoders put, and passes them on in batches, so that no image is held whole.
class PixelSink {
 public:
  /// `memory` bounds both a batch and a decoder's own tables.
  PixelSink(std::size_t memory, std::function<void(const Pixels&)> take)
      : memory_(memory),
        batch_(std::clamp<std::size_t>(memory / 8 / sizeof(Pixel), 1, most_in_batch)),
        take_(std::move(take)) {}

  [[nodiscard]] std::size_t memory() const { return memory_; }
  void put(Pixel pixel) {
    if (pixels_.size() >= batch_) flush();
    pixels_.push_back(pixel);
  }
  void put(std::span<const Pixel> row) {
    if (pixels_.size() + row.size() > batch_) flush();
    pixels_.insert(pixels_.end(), row.begin(), row.end());
  }
  void flush() {
    take_(pixels_);
    pixels_.clear();
  }

 private:
  static constexpr std::size_t most_in_batch = std::size_t{1} << 24;

  std::size_t memory_;
  std::size_t batch_;
  std::function<void(const Pixels&)> take_;
  Pixels pixels_;
};

/// Detects the format from the first bytes. Throws `std::runtime_error` for an image that is damaged or cut short.
void decode_image(std::string_view bytes, PixelSink& pixels);

void decode_bmp(std::string_view bytes, PixelSink& pixels);
void decode_jpeg(std::string_view bytes, PixelSink& pixels);
void decode_png(std::string_view bytes, PixelSink& pixels);
void decode_pnm(std::string_view bytes, PixelSink& pixels);

[[noreturn]] void refuse_cut_short();

/// Scales a sample from 0..`most` to 0..255.
inline std::uint8_t as_byte(std::uint64_t sample, std::uint64_t most) {
  return static_cast<std::uint8_t>((sample * 255 + most / 2) / most);
}

}  // namespace octad::apps
