// What the commands promise about memory, about output that arrives in time, and about the files that they replace.
#include <doctest/doctest.h>

#include <nlohmann/json.hpp>
#include <random>

#include "support/shell.hpp"

namespace octad::test {
namespace {

TEST_CASE("a report replaces neither an input, nor the output, nor another report") {
  const Shell shell;
  shell.write("data", "b\na\n");
  shell.run("ln -s data link");
  for (const std::string command : {"octad sort data --trace link", "octad sort --stats-json data <data",
                                    "octad match -f data --trace data", "octad sort data -o new --stats-json ./new",
                                    "octad sort data --trace new --stats-json new", "octad sort --trace data >>data"}) {
    CAPTURE(command);
    CHECK(shell.refusal_of(command).c_str() == doctest::Contains("would replace"));
    CHECK(shell.output_of("cat data; ls") == "b\na\ndata\nlink\n");
  }
  CHECK(shell.run("octad sort data -o data --trace /dev/null --stats-json /dev/null").status == 0);
}

TEST_CASE("a compiled reduction overflows and underflows only where the loop does") {
  const Shell shell;
  const auto result_of = [&](const std::string& script) {
    shell.write("script", script + "\nprintf('%.4e', s)");
    return shell.output_of("octad script --compile always script");
  };
  CHECK(result_of("s = 1e-300; parfor i = 1:400\ns = s * 10;\nend") == "1.0000e+100");
  CHECK(result_of("s = 1e300; parfor i = 1:400\ns = s / 10;\nend") == "1.0000e-100");
  CHECK(result_of("s = 1; parfor i = 1:400\ns = s * 10;\nend") == "Inf");
  CHECK(result_of(
            "s = 0; a = ones(1, 999); parfor i = 1:999\na(i) += 1;\ns = s + (-1)^i * 1e308;\nend\ns = s / sum(a);") ==
        "-5.0050e+304");
}

// MORE
}  // namespace
}  // namespace octad::test
