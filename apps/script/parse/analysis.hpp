#pragma once

#include <functional>
#include <string_view>

#include "script/parse/syntax.hpp"

namespace octad::script {

/// Finds the roles of the variables of each parfor and section. Throws a `ScriptError` for an unknown name,
/// a stray `break`, and a dependence between sections. One between iterations may show only as the loop runs.
void analyse(Program& program, const std::function<bool(std::string_view)>& is_function);

/// What a block assigns to, in whole or in part.
Slots assigned_in(const Block& block);

}  // namespace octad::script
