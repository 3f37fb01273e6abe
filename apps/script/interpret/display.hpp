// Shows values as Octave 7 does, with `format short` on a terminal of 80 columns.
#pragma once

#include <string>
#include <string_view>

#include "script/interpret/matrix.hpp"

namespace octad::script {

/// The text that `disp` prints.
std::string displayed(const Matrix& matrix);
/// The text that a statement with no semicolon prints.
std::string displayed(std::string_view name, const Matrix& matrix);

}  // namespace octad::script
