#pragma once

#include <span>
#include <string>

#include "script/interpret/matrix.hpp"

namespace octad::script {

/// Returns what `printf` prints. The first argument is the format. It is repeated while data remain, and the output
/// stops at a conversion for which there are none.
std::string formatted(std::span<const Matrix> arguments);

}  // namespace octad::script
