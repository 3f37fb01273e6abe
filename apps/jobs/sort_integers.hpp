#pragma once

#include <octad/octad.hpp>

#include "io/input_files.hpp"

namespace octad::apps {

// clang-format off
OCTAD_PORTABLE_JOB(PortableIntegers,
  typedef ulong Item;
  typedef ulong Key;
  typedef Nothing Value;

  OCTAD_MAP(Item integer) { emit(integer, nothing()); }
);
// clang-format on

/// Emits each 64-bit integer of a file as a key. Run it with `.sorted`.
struct Integers : PortableIntegers {
  static std::size_t whole_items(std::string_view bytes) { return bytes.size() / sizeof(Item) * sizeof(Item); }

  std::string_view prepare(const Chunk& chunk, std::string& /*storage*/) const {
    if (chunk.bytes.size() % sizeof(Item) == 0) return chunk.bytes;
    throw Error(files->name(chunk.source) + ": its " + std::to_string(chunk.offset + chunk.bytes.size()) +
                " bytes are not a whole number of 8-byte integers");
  }

  const InputFiles* files;
};

}  // namespace octad::apps
