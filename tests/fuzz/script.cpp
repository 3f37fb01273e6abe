#include "fuzz/targets.hpp"
#include "script/interpret/matrix.hpp"
#include "script/outcome.hpp"

namespace octad::fuzz {

// A script that parses is also planned, turned into code and interpreted, for at most 50 iterations of its loops.
void fuzz_script(std::string_view input) {
  script::limit_matrix_memory(std::size_t{1} << 16);
  test::PlainMachine machine;
  int passes = 0;
  const test::ScriptOutcome outcome(input, machine, {script::Compiling::always, [&] { return ++passes > 50; }});
  require(machine.source.empty() || outcome.error.find(", which ") == std::string::npos || outcome.interpreted > 1,
          "a loop whose iterations share an element is not compiled");
  if (outcome.error.empty()) return;
  require(outcome.error.starts_with("line "), "an error names a line");
  const long line = std::stol(outcome.error.substr(5));
  require(line >= 1 && line <= std::ranges::count(input, '\n') + 1, "it is a line of the script");
}

}  // namespace octad::fuzz
