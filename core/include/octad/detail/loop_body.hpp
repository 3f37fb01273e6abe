#pragma once

#include <cstddef>
#include <octad/detail/function_ref.hpp>

namespace octad::detail {

/// Does a loop's work for the indices from `first` up to `last`.
using LoopBody = FunctionRef<void(std::size_t first, std::size_t last)>;

}  // namespace octad::detail
