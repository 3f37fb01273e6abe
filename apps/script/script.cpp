#include "script/script.hpp"

#include "script/interpret/interpreter.hpp"
#include "script/parse/analysis.hpp"
#include "script/parse/parser.hpp"

namespace octad::script {

void run_script(std::string_view text, Machine& machine, const Output& output, const Settings& settings,
                LoopCounts& counts) {
  Program program = parse(text);
  analyse(program, [](std::string_view name) { return Function(name).exists(); });
  const std::vector<Function> functions(program.names.begin(), program.names.end());
  Interpreter interpreter({program.names, functions}, {&machine, output},
                          std::make_unique<JitLoopCompiler>(machine, settings.compiling), settings.is_abandoned,
                          counts);
  interpreter.run(program.statements);
}

}  // namespace octad::script
