#pragma once

#include <string_view>

#include "script/parse/syntax.hpp"

namespace octad::script {

/// Throws a `ScriptError` for a script that is outside the subset's grammar.
Program parse(std::string_view script);

}  // namespace octad::script
