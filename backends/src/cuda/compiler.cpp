#include "cuda/compiler.hpp"

#include "jit/nvrtc.hpp"

namespace octad::detail {

std::unique_ptr<Compiler> make_cuda_compiler(int architecture) { return std::make_unique<Nvrtc>(architecture); }

}  // namespace octad::detail
