// What the commands can hold within their bound on memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>

namespace octad::apps {

/// The longest record that a job can keep within a bound, which is also the library's limit on a line.
inline std::size_t longest_record_in(std::size_t memory) { return std::max(memory / 8, std::size_t{4} << 20); }

/// The end of a message that refuses something for the memory that it would take.
inline std::string beyond_memory(std::size_t limit) {
  return "more than " + std::to_string(limit >> 20) + " MiB, which is all that --memory leaves for it";
}

}  // namespace octad::apps
