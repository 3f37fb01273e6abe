#pragma once

#include <functional>
#include <string_view>

#include "script/parse/syntax.hpp"

namespace octad::script {

/// Classifies the variables of each parfor and section. Throws a `ScriptError` for an unknown name, a stray `break`, or
/// a dependence between sections. A dependence between iterations may show only when the loop runs.
void analyse(Program& program, const std::function<bool(std::string_view)>& is_function);

/// Returns the variables that a block assigns to, in whole or in part.
Slots assigned_in(const Block& block);

}  // namespace octad::script
