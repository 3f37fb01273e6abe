#include "device/commands.hpp"

#include <doctest/doctest.h>

#include "support/refusals.hpp"

namespace octad::test {
namespace {

TEST_CASE("the text commands print the same on OpenCL") { check_text_commands("opencl"); }

TEST_CASE("the papers' portable apps print the same on OpenCL") { check_apps("opencl", portable_apps); }

TEST_CASE("the micro-benchmark is verified on OpenCL") { check_microbench("opencl"); }

TEST_CASE("with no platform the program starts, and says so") {
  const Shell shell;
  const std::string without = "mkdir -p none; OCL_ICD_VENDORS=$PWD/none octad ";
  CHECK(shell.output_of(without + "info").c_str() ==
        doctest::Contains("opencl    not available: there is no OpenCL platform"));
  CHECK(shell.output_of("echo a >text; " + without + "count --backend all text") == "a\t1\n");
  check_refusals(shell, {{without + "count --backend opencl text", "no OpenCL platform"},
                         {"octad sort --backend opencl text", "no OpenCL kernels"},
                         {"octad ep --backend opencl", "no OpenCL kernels"}});
}

TEST_CASE("a closed pipe ends a command on OpenCL silently") {
  const Shell::Outcome outcome = Shell().run("seq 200000 | octad count --backend opencl | head -1");
  CHECK(outcome.out == "1\t1\n");
  CHECK(outcome.errors.empty());
}

}  // namespace
}  // namespace octad::test
