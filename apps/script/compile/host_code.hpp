// What makes a kernel vector code for this CPU.
#pragma once

#include <string>

#include "script/compile/kernel.hpp"

namespace octad::script {

struct HostCode {
  /// Looks for the C library's vector functions.
  HostCode();

  [[nodiscard]] std::string options_for(const Kernel& kernel) const;

  std::string preamble;  ///< It includes no header, which would triple the compiler's time.
  bool has_vectors = false;
};

}  // namespace octad::script
