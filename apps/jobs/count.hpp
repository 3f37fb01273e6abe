#pragma once

#include <octad/octad.hpp>

#include "jobs/input/decoder.hpp"

namespace octad::apps {

// clang-format off
OCTAD_PORTABLE_JOB(PortableLineCount,
  typedef Bytes Item;
  typedef Bytes Key;
  typedef ulong Value;

  OCTAD_MAP(Item line) { emit(line, 1); }
  OCTAD_COMBINE(Value a, Value b) { return a + b; }
);
// clang-format on

struct LineCount : PortableLineCount {
  static constexpr auto combine = native::sum;

  std::string_view prepare(const Chunk& chunk, std::string& storage) const { return decoder->decode(chunk, storage); }

  Decoder* decoder;
};

}  // namespace octad::apps
