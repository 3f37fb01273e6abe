// Values as Octave 7 shows them, with `format short` on a terminal of 80 columns.
#pragma once

#include <string>
#include <string_view>

#include "script/interpret/matrix.hpp"

namespace octad::script {

/// By `disp`.
std::string displayed(const Matrix& matrix);
/// By a statement with no semicolon.
std::string displayed(std::string_view name, const Matrix& matrix);

}  // namespace octad::script
