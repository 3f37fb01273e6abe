// The preamble and the options with which the host's compiler vectorises a kernel.
#pragma once

#include <string>

#include "script/compile/kernel.hpp"

namespace octad::script {

struct HostCode {
  /// Looks for the C library's vector functions.
  HostCode();

  [[nodiscard]] std::string options_for(const Kernel& kernel) const;

  /// The text that precedes a kernel. It includes no header, since that would triple the compile time.
  std::string preamble;
  bool has_vectors = false;
};

}  // namespace octad::script
