#pragma once

#include <span>
#include <string>

#include "script/interpret/matrix.hpp"

namespace octad::script {

/// What `printf` prints. The format, which comes first, is used again while there are data, and stops at a conversion
/// for which there are none.
std::string formatted(std::span<const Matrix> arguments);

}  // namespace octad::script
