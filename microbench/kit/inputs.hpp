// Seeded inputs in the shapes of those of `./run bench`, for a machine that has neither Python nor a dictionary.
#pragma once

#include <cstdint>
#include <iosfwd>

namespace octad::microbench::kit {

struct Input {
  enum class Form {
    count,    ///< There is no file: the contenders get `size` itself.
    records,  ///< Each is a key and a value below 1,000, of 8 bytes each.
    words,
    urls,
    table  ///< CSV, with a key `k`, a decimal `x` and an integer `n`.
  };

  Form form;
  std::uint64_t size;
  std::uint64_t keys = 0;
  bool zipf = false;  ///< Whether the key of rank r is drawn about in proportion to 1/r.
};

void write(const Input& input, std::ostream& file);

}  // namespace octad::microbench::kit
