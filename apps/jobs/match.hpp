#pragma once

#include <octad/octad.hpp>
#include <string>

#include "formats/text/raw_lines.hpp"

namespace octad::apps {

// Emits the lines that an `Automaton` selects, or counts them for each file. An item is a *framed* line: first its
// place (its file's index and its line number), by which the keys sort; then the line; then one byte that keeps a final
// CR from being taken for part of the line end.
// clang-format off
OCTAD_PORTABLE_JOB(PortableMatch,
  typedef Bytes Item;
  typedef Bytes Key;
  typedef ulong Value;
  enum { file_bytes = 4, place_bytes = 11 };

  OCTAD_PARAMETERS(
    OCTAD_ARRAY(ushort) classes;
    OCTAD_ARRAY(uint) moves;
    OCTAD_ARRAY(ulong) nodes;
    uint first_node;
    uint start;
    bool inverts;
    bool only_counts;
  )
  OCTAD_SIDE_DATA(classes, moves, nodes)

  OCTAD_MAP(Item framed) {
    const ulong end = size_of(framed) - 1;
    uint state = this->start;
    for (ulong at = place_bytes; at < end && state != 0;) {
      for (; at < end && state - 1 < this->first_node - 1; ++at) state = this->moves[state + this->classes[byte_at(framed, at)]];
      if (at == end || state == 0) break;
      const uint byte_class = this->classes[byte_at(framed, at++)];
      uint child = 0;
      while (state >= this->first_node && child == 0) {
        const ulong node = this->nodes[state - this->first_node];
        const uint last = (uint)(this->nodes[state - this->first_node + 1] >> 8) & 0xFFFFFFFU;
        for (uint each = (uint)(node >> 8) & 0xFFFFFFFU; each < last && child == 0; ++each)
          child = (this->nodes[each] & 0xFFU) == byte_class ? each : 0;
        state = (uint)(node >> 36);
      }
      if (child == 0) state = this->moves[state + byte_class];
      else state = this->nodes[child] >> 36 != 0 ? this->first_node + child : 0;
    }
    if ((state == 0) != this->inverts) emit(slice(framed, 0, this->only_counts ? (ulong)file_bytes : end), 1);
  }

  OCTAD_COMBINE(Value a, Value b) { return a + b; }
);
// clang-format on

/// Frames the lines of a chunk for `PortableMatch`. Run it with `.sorted`.
struct Match : PortableMatch {
  /// Writes seven bits to a byte, the most significant first, so that places sort as bytes and hold no LF.
  static void append_digits(std::string& text, std::uint64_t number, unsigned digits) {
    while (digits-- != 0) text += static_cast<char>(number >> 7 * digits | 0x80);
  }

  static std::uint64_t number_in(std::string_view digits) {
    std::uint64_t number = 0;
    for (const char digit : digits) number = number << 7 | (digit & 0x7F);
    return number;
  }

  static void append_framed(std::string& text, std::size_t file, std::uint64_t number, std::string_view line) {
    append_digits(text, file, file_bytes);
    append_digits(text, number, place_bytes - file_bytes);
    text.append(line) += '$';
  }

  static std::string_view prepare(const Chunk& chunk, std::string& storage) {
    std::uint64_t number = chunk.line;
    for_each_raw_line(chunk.bytes, [&](std::string_view line) {
      append_framed(storage, chunk.source, number++, line);
      storage += '\n';
    });
    return storage;
  }

  /// A search for `needed` passes over most lines far faster than the automaton.
  void map_on_cpu(const Chunk& chunk, auto& emit) const {
    std::string framed;
    for_each_line_with(needed, chunk.bytes, [&](std::string_view line, std::uint64_t lines_before) {
      framed.clear();
      append_framed(framed, chunk.source, chunk.line + lines_before, line);
      map(framed, emit);
    });
  }

  std::string_view needed;  ///< Text that every selected line holds. It may be empty.
};

}  // namespace octad::apps
