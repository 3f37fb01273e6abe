// The OpenCL back end's tuning constants. They are judgements: none has been tuned on a GPU.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

/// The work-group size of the radix sort and the running sum, which is one wavefront on any GPU.
inline constexpr unsigned primitive_group_threads = 64;

}  // namespace octad::detail::tuning
