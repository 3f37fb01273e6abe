#pragma once

#include "script/compile/code_generator.hpp"
#include "script/compile/machine.hpp"

namespace octad::script {

/// Leaves the workspace as the evaluator would, or throws a `ScriptError`. Returns false, having changed nothing, if
/// the plan turns out to have given some matrix too little room, or more than there is.
bool run_compiled(const LoopPlan& plan, const GeneratedLoop& loop, const CompiledKernel& compiled,
                  Workspace& workspace);

}  // namespace octad::script
