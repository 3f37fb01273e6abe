#pragma once

#include <span>
#include <string>

#include "script/interpret/matrix.hpp"

namespace octad::script {

/// Returns SVG for `plot(y)` or `plot(x, y, ...)`. Only numbers from the script reach it, and never text.
std::string plot_of(std::span<const Matrix> arguments);

}  // namespace octad::script
