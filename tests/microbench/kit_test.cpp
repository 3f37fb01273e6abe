// Runs the kit's script on stand-ins for its programs.
#include <doctest/doctest.h>

#include "support/shell.hpp"

namespace octad::test {
namespace {

class Kit : public Shell {
 public:
  Kit() {
    write("kit/version", "octad");
    add_program("octad", "echo 'cuda      a GPU'; echo 'opencl    not available: there is no platform'");
    REQUIRE(run("cp '" OCTAD_KIT_SOURCE "/run' '" OCTAD_KIT_SOURCE "/parts' kit").status == 0);
  }

  void add_program(const std::string& name, const std::string& body) const {
    permissions(write("kit/bin/" + name, "#!/bin/sh\n" + body), std::filesystem::perms::owner_all);
  }
};

TEST_CASE("the kit goes on after a part that fails or hangs, and names each part that it did not run") {
  const Kit kit;
  kit.add_program("octad-scaling", "echo the last words; exit 3");
  kit.add_program("octad_device_tests",
                  "case $1 in *full*) sleep 600 ;; *jobs*) echo 'test cases: 0 | 0 passed' ;; esac");
  kit.add_program("octad-gpu-peers", "echo a figure");
  CHECK(kit.run("OCTAD_KIT_SECONDS=8 kit/run out cores full jobs commands cub opencl").status == 1);
  const std::string summary = kit.read("out/summary.md");
  for (const char* const expected :
       {"| cores | FAILED with status 3", "the last words", "| full | FAILED: killed, or stopped at its limit",
        "| jobs | FAILED", "| commands | passed", "| cub | passed", "a figure",
        "| opencl | not run: there is no platform", "| machine | not run: it was not asked for"})
    CHECK(summary.c_str() == doctest::Contains(expected));
  CHECK(kit.output_of("tar -xzOf out/logs.tar.gz logs/cores.log") == "the last words\n");
}

TEST_CASE("the kit refuses a part that it does not have") {
  const Shell::Outcome outcome = Kit().run("kit/run out corse");
  CHECK(outcome.status == 2);
  CHECK(outcome.errors.starts_with("There is no part corse"));
}

}  // namespace
}  // namespace octad::test
