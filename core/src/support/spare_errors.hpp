// Errors that can be thrown when memory has run out: this one, and that of `throw_out_of_memory`.
#pragma once

#include <exception>

namespace octad::detail {

std::exception_ptr cancelled() noexcept;
bool is_cancellation(const std::exception_ptr& error) noexcept;

}  // namespace octad::detail
