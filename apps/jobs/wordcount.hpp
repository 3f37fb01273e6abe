#pragma once

#include <octad/octad.hpp>

#include "formats/text/words.hpp"
#include "jobs/input/decoder.hpp"

namespace octad::apps {

// Counts the words in lines that `plain_text` has normalised, so that a device needs no knowledge of Unicode.
// clang-format off
OCTAD_PORTABLE_JOB(PortableWordCount,
  typedef Bytes Item;
  typedef Bytes Key;
  typedef ulong Value;

  OCTAD_FUNCTION bool has_letter(Bytes line, ulong at) {
    const uchar byte = at < size_of(line) ? byte_at(line, at) : ' ';
    return (byte >= 'a' && byte <= 'z') || (byte >= '0' && byte <= '9') || byte >= 128;
  }

  OCTAD_MAP(Item line) {
    for (ulong at = 0; at < size_of(line); ++at) {
      const ulong start = at;
      while (has_letter(line, at)) at += has_letter(line, at + 2) && byte_at(line, at + 1) == '\'' ? 2U : 1U;
      if (at != start) emit(slice(line, start, at), 1);
    }
  }

  OCTAD_COMBINE(Value a, Value b) { return a + b; }
);
// clang-format on

struct WordCount : PortableWordCount {
  static constexpr auto combine = native::sum;

  std::string_view prepare(const Chunk& chunk, std::string& storage) const {
    std::string decoded;
    return storage = plain_text(decoder->decode(chunk, decoded));
  }

  /// The CPU skips `prepare`, because its vector code normalises the words as it finds them.
  [[gnu::always_inline]] void map_on_cpu(const Chunk& chunk, auto& emit) const {
    std::string decoded;
    for_each_word(
        decoder->decode(chunk, decoded), [&](PaddedView word) __attribute__((always_inline)) { emit(word, 1); });
  }

  Decoder* decoder;
};

}  // namespace octad::apps
