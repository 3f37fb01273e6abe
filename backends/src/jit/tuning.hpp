// The tuning constants of generated code.
#pragma once

#include <cstddef>

#include "support/arithmetic.hpp"

namespace octad::detail::tuning {

/// The cache of compiled code on disk holds this much, which is some hundreds of programs.
inline constexpr std::size_t code_cache_bytes = 256 * MiB;

}  // namespace octad::detail::tuning
