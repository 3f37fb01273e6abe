#pragma once

#include <octad/octad.hpp>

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
  static constexpr std::size_t key_range() { return 768; }
};

}  // namespace octad::apps
