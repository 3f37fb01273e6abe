#pragma once

#include <memory>

#include "jit/jit.hpp"

namespace octad::detail {

/// Returns the compiler whose binaries the CUDA runtime loads: NVRTC, or the simulator's stand-in for it.
std::unique_ptr<Compiler> make_cuda_compiler(int architecture);

}  // namespace octad::detail
