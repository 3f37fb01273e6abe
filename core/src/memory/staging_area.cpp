#include "memory/staging_area.hpp"

#include <octad/error.hpp>
#include <string>

namespace octad::detail {

void require_fit(std::string_view what, std::size_t bytes, std::size_t buffer) {
  if (bytes <= buffer) return;
  throw Error(std::string(what) + " of " + std::to_string(bytes) + " bytes does not fit its buffer of " +
              std::to_string(buffer) + " bytes in the local store; use a larger store, or none");
}

}  // namespace octad::detail
