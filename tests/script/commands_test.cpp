// Tests `octad script` as a user runs it.
#include <doctest/doctest.h>

#include "script/containing.hpp"
#include "support/shell.hpp"

namespace octad::test {
namespace {

std::string long_loop(const char* count) {
  return std::string("parfor i = 1:") + count + ", a(i) = sqrt(i); end; printf('%d', numel(a))";
}

TEST_CASE("script reads its text however it was saved") {
  const Shell shell;
  for (const std::string text : {"x = 'é'; % c\ndisp(x)\n", "x = 'é'; % c\r\ndisp(x)", "x = 'é'; % c\rdisp(x)\r",
                                 "\xEF\xBB\xBFx = 'é';\ndisp(x)", "x = '\xE9';\ndisp(x)"}) {
    shell.write("a.m", text);
    CHECK(shell.output_of("octad script a.m") == "é\n");
  }
  CHECK(shell.output_of("octad script").empty());
  CHECK(shell.refusal_of("octad script a.m a.m") == Containing{"one file"});
}

TEST_CASE("a script that fails names its file and line, after its output so far") {
  const Shell shell;
  shell.write("a.m", "disp(1)\nx = ones(3000);");
  const Shell::Outcome outcome = shell.run("octad script --memory 32M a.m");
  CHECK(outcome.status == 2);
  CHECK(outcome.out == "1\n");
  CHECK(outcome.errors.starts_with("octad: a.m: line 2: a 3000x3000 matrix is too large for memory"));
}

TEST_CASE("compiled loops are cached by their text, for the user alone") {
  const Shell shell;
  shell.write("a.m", long_loop("3e5"));
  shell.write("b.m", long_loop("4e5"));
  shell.write("c++", "#!/bin/sh\necho >>calls\nexec c++ \"$@\"\n");
  CHECK(shell.output_of(
            "chmod +x c++; export XDG_CACHE_HOME=$PWD OCTAD_CXX=$PWD/c++; octad script a.m; octad script b.m") ==
        "300000400000");
  CHECK(shell.read("calls") == "\n");
  CHECK(shell.output_of("stat -c %a octad; ls octad | wc -l") == "700\n1\n");
}

TEST_CASE("with no compiler, or one that fails, a loop is interpreted") {
  const Shell shell;
  shell.write("a.m", long_loop("3e5"));
  for (const std::string compiler : {"none", "false"}) {
    CHECK(shell.output_of("OCTAD_CXX=" + compiler + " octad script a.m --report r") == "300000");
    CHECK(shell.read("r") == Containing{R"("compiled_loops":0,"interpreted_loops":1)"});
  }
}

TEST_CASE("script writes its plot, its report and its statistics") {
  const Shell shell;
  shell.write("a.m", long_loop("3e5") + "; plot(a)");
  CHECK(shell.output_of("octad script a.m --plot p --report r --stats-json s --trace t -o o").empty());
  CHECK(shell.read("o") == "300000");
  CHECK(shell.read("p").starts_with("<svg"));
  CHECK(shell.read("r") == Containing{R"("compiled_loops":1,"interpreted_loops":0,"plots":["<svg)"});
  CHECK(shell.read("s") == Containing{R"("backend": "cpu")"});
  CHECK(shell.read("t") == Containing{R"("map")"});
  CHECK(shell.run("echo 'plot(1)' | octad script").errors == Containing{"--plot"});
}

}  // namespace
}  // namespace octad::test
