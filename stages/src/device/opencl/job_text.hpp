#pragma once

#include <string>
#include <string_view>

namespace octad::detail {

/// A portable job's text in OpenCL C. Each of its own names gains a `_`, so that none is a word of OpenCL's or ours.
struct JobText {
  /// Throws for what would compile, but mean something else on a device.
  explicit JobText(std::string_view written);

  std::string declarations;  ///< Its types, then `Job` with its parameters, then its functions' prototypes.
  std::string functions;
  bool uses_doubles = false;
};

}  // namespace octad::detail
