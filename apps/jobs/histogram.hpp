#pragma once

#include <array>
#include <octad/octad.hpp>
#include <span>

#include "formats/image/image.hpp"

namespace octad::apps {

// Counts each value of each channel, under the key 256 × channel + value.
// clang-format off
OCTAD_PORTABLE_JOB(PortableHistogram,
  typedef struct {
    uchar red;
    uchar green;
    uchar blue;
  } Item;
  typedef uint Key;
  typedef ulong Value;

  OCTAD_MAP(Item pixel) {
    emit(pixel.red, 1);
    emit(256U + pixel.green, 1);
    emit(512U + pixel.blue, 1);
  }

  OCTAD_COMBINE(Value a, Value b) { return a + b; }
);
// clang-format on

struct Histogram : PortableHistogram {
  static constexpr auto combine = native::sum;
  static constexpr std::size_t key_range() { return 768; }

  /// Views decoded pixels as the job's input. `Item` repeats `Pixel`, because OpenCL needs the type in the job's text.
  static std::span<const Item> items_in(const Pixels& pixels) {
    static_assert(sizeof(Item) == sizeof(Pixel) && alignof(Item) == alignof(Pixel));
    return {reinterpret_cast<const Item*>(pixels.data()), pixels.size()};
  }

  /// Neighbouring pixels tend to be equal, so they are counted in two arrays, and neither waits for the other's store.
  void map_on_cpu(std::span<const Item> pixels, auto& emit) const {
    std::array<std::array<std::uint32_t, key_range()>, 2> counts{};
    auto count_even = [&](Key key, Value /*one*/) { ++counts[0][key]; };
    auto count_odd = [&](Key key, Value /*one*/) { ++counts[1][key]; };
    for (; pixels.size() >= 2; pixels = pixels.subspan(2)) {
      map(pixels[0], count_even);
      map(pixels[1], count_odd);
    }
    for (const Item pixel : pixels) map(pixel, count_even);
    for (Key key = 0; key < key_range(); ++key) emit(key, counts[0][key] + counts[1][key]);
  }
};

}  // namespace octad::apps
