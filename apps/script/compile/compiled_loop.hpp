#pragma once

#include "script/compile/code_generator.hpp"
#include "script/compile/machine.hpp"

namespace octad::script {

/// Runs the kernel, and leaves the workspace as the interpreter would, or throws a `ScriptError`. Returns false, having
/// changed nothing, if a speculative run fails or the results do not fit in memory.
bool run_compiled(const LoopPlan& plan, const GeneratedLoop& loop, const CompiledKernel& compiled,
                  Workspace& workspace);

}  // namespace octad::script
