// What makes a kernel vector code for this CPU.
#pragma once

#include <string>

namespace octad::script {

struct HostCode {
  /// Looks for the C library's vector functions.
  HostCode();

  std::string preamble;  ///< It includes no header, which would triple the compiler's time.
  std::string options;
};

}  // namespace octad::script
