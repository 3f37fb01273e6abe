#pragma once

#include <string>
#include <string_view>

namespace octad::detail {

/// A portable job's text, translated to OpenCL C. Each name that the job defines gains a trailing `_`, so that it
/// cannot clash with a name of OpenCL's or of our kernels'. So the kernels' own global names must never end in `_`.
struct JobText {
  /// Throws if the text would compile, but would mean something else on a device.
  explicit JobText(std::string_view written);

  /// The job's types, then a struct `Job` of its parameters, then its functions' prototypes.
  std::string declarations;
  std::string functions;
  bool uses_doubles = false;
  bool uses_floats = false;
};

}  // namespace octad::detail
