#pragma once

#include <sys/wait.h>

#include <cstdlib>
#include <string>

#include "support/folder.hpp"

namespace octad::test {

/// Runs commands in a folder of their own, with this build's programs first on the path, or those in
/// $OCTAD_TEST_PROGRAMS.
class Shell : public Folder {
 public:
  struct Outcome {
    int status = 0;
    std::string out;
    std::string errors;
  };

  // NOLINTNEXTLINE(modernize-use-nodiscard): some are run for what they leave in the folder.
  Outcome run(const std::string& command) const {
    const std::string line = "cd '" + path().string() +
                             "' && export LC_ALL=C PATH=\"${OCTAD_TEST_PROGRAMS:-" OCTAD_PROGRAMS "}:$PATH\" && (" +
                             command + ") </dev/null >.out 2>.errors";
    const int status = std::system(line.c_str());  // NOLINT(concurrency-mt-unsafe)
    return {WEXITSTATUS(status), read(".out"), read(".errors")};
  }

  /// Returns the message of a command that fails cleanly, or else a description of what it did.
  [[nodiscard]] std::string refusal_of(const std::string& command) const {
    const Outcome outcome = run(command);
    return outcome.status == 2 && outcome.errors.starts_with("octad: ") ? outcome.errors
                                                                        : "status " + std::to_string(outcome.status);
  }

  /// Throws unless the command succeeds.
  [[nodiscard]] std::string output_of(const std::string& command) const {
    const Outcome outcome = run(command);
    if (outcome.status != 0) throw std::runtime_error(command + " failed: " + outcome.errors);
    return outcome.out;
  }
};

}  // namespace octad::test
