// Errors that can be had when memory has run out. `throw_out_of_memory` is the other.
#pragma once

#include <exception>

namespace octad::detail {

std::exception_ptr cancelled() noexcept;

}  // namespace octad::detail
