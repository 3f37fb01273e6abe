#pragma once

#include <span>
#include <string>

#include "script/interpret/matrix.hpp"

namespace octad::script {

/// SVG for `plot(y)` or `plot(x, y, ...)`. It holds numbers only, and no text of the script.
std::string plot_of(std::span<const Matrix> arguments);

}  // namespace octad::script
