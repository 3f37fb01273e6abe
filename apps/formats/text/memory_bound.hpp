#pragma once

#include <cstddef>
#include <string>

namespace octad::apps {

/// The end of a message that refuses something for the memory that it would take.
inline std::string beyond_memory(std::size_t limit) {
  return "more than " + std::to_string(limit >> 20) + " MiB, which is all that --memory leaves for it";
}

}  // namespace octad::apps
