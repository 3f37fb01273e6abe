// These tests check the command's output when the disk, the reader, the memory or the process fails.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cerrno>
#include <csignal>

#include "support/shell.hpp"

namespace octad::test {
namespace {

using doctest::Contains;

/// A folder in which `in` holds sorted lines, and `to/out` holds an old output.
class Replacement : public Shell {
 public:
  Replacement() {
    for (int line = 10'000; line < 30'000; ++line) whole_ += std::to_string(line) + '\n';
    write("in", whole_);
    write("to/out", "old");
  }

  /// Returns a command line that meets the faults of output_faults.cpp. It resets the signals, since the tests may have
  /// been started with some ignored.
  static std::string faulty(const std::string& faults, const std::string& arguments = "sort in -o to/out") {
    return fmt::format(
        "env --default-signal=HUP,INT,TERM FAULTS='{}' LD_PRELOAD='{}' ASAN_OPTIONS=verify_asan_link_order=0 octad {}",
        faults, OCTAD_OUTPUT_FAULTS, arguments);
  }

  /// What each file in `to` holds, in order of their names.
  [[nodiscard]] std::string left() const {
    std::string all;
    std::istringstream names(output_of("ls -A to"));
    for (std::string name; names >> name;) {
      const std::string bytes = read("to/" + name);
      all += (all.empty() ? "" : " ") + (bytes == whole_ ? "whole" : bytes == "old" ? bytes : "part");
    }
    return all;
  }

  [[nodiscard]] bool has_unnamed_files() const {
    return run(faulty("log", "sort in -o probe")).errors.find("link") != std::string::npos;
  }

  /// Returns the exit status as a shell reports it: 128 plus the signal's number if a signal ended the command.
  [[nodiscard]] int status_of(const std::string& command) const { return run(command + "; exit $?").status; }

 private:
  std::string whole_;
};

TEST_CASE("output is synced before it takes the old file's place, and its folder after") {
  const Replacement shell;
  CHECK(shell.run(Replacement::faulty("log named")).errors.ends_with("write sync_file rename sync_folder "));
  CHECK(shell.left() == "whole");
  if (!shell.has_unnamed_files()) return;
  CHECK(shell.run(Replacement::faulty("log")).errors.ends_with("write sync_file link link rename sync_folder "));
  CHECK(shell.run(Replacement::faulty("log", "sort in -o to/new")).errors.ends_with("sync_file link sync_folder "));
  CHECK(shell.left() == "whole whole");
}

TEST_CASE("interrupted calls and short writes lose no output") {
  for (const std::string faults : {"stutter", "stutter named"}) {
    const Replacement shell;
    CHECK(shell.status_of(Replacement::faulty(faults)) == 0);
    CHECK(shell.status_of(Replacement::faulty(faults, "sort in >to/redirected")) == 0);
    CHECK(shell.left() == "whole whole");
  }
}

TEST_CASE("a full disk at any step is reported, and leaves the old output alone") {
  const Replacement shell;
  for (const std::string call :
       {"write", "sync_file", "link", "rename", "named write", "named sync_file", "named rename"}) {
    if (call == "link" && !shell.has_unnamed_files()) continue;
    CAPTURE(call);
    CHECK(shell.refusal_of(Replacement::faulty(fmt::format("{}={}", call, ENOSPC))) ==
          "octad: to/out: No space left on device\n");
    CHECK(shell.left() == "old");
  }
}

TEST_CASE("a write that fails only when the file is closed is reported") {
  CHECK(Replacement().refusal_of(Replacement::faulty(fmt::format("close={}", ENOSPC), "sort in >out")) ==
        "octad: standard output: No space left on device\n");
}

TEST_CASE("a folder's failed sync is an error, unless its file system has none") {
  const Replacement shell;
  CHECK(shell.status_of(Replacement::faulty(fmt::format("sync_folder={}", EINVAL))) == 0);
  CHECK(shell.refusal_of(Replacement::faulty(fmt::format("sync_folder={}", EIO))).c_str() ==
        Contains("may not survive"));
  CHECK(shell.left() == "whole");
}

TEST_CASE("a signal at any step leaves one whole file, old or new, and nothing else") {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    for (const std::string call : {"write", "sync_file", "rename", "named write", "named sync_file", "named rename"}) {
      const Replacement shell;
      const std::string faults = fmt::format("{}!{}", call, signal);
      CAPTURE(faults);
      const int status = shell.status_of(Replacement::faulty(faults));
      const std::string left = shell.left();
      // A signal is held back during the rename, so it may come too late to stop the command.
      CHECK((call.ends_with("rename") ? left == "whole" : left == "old" && status == 128 + signal));
    }
  }
}

TEST_CASE("a signal removes every temporary file, unless it is ignored") {
  const Replacement shell;
  const std::string faults = fmt::format("named write!{}", SIGUSR1);
  const std::string command = Replacement::faulty(faults, "sort in -o to/out --stats-json to/stats --trace to/trace");
  CHECK(shell.status_of(command) == 128 + SIGUSR1);
  CHECK(shell.left() == "old");
  CHECK(shell.status_of("trap '' USR1; " + Replacement::faulty(faults)) == 0);
  CHECK(shell.left() == "whole");
}

TEST_CASE("SIGKILL leaves nothing but a whole copy, and that only at the instant of replacement") {
  const Replacement shell;
  const bool is_clean = shell.has_unnamed_files();
  for (const auto& [call, left] : {std::pair("write", "old"), {"sync_file", "old"}, {"rename", "whole old"}}) {
    CHECK(shell.status_of(Replacement::faulty(fmt::format("{}!{}", call, SIGKILL))) == 128 + SIGKILL);
    CHECK(shell.read("to/out") == "old");
    if (is_clean) CHECK(shell.left() == left);
  }
}

TEST_CASE("a limit on file size is an error that names the file") {
  const Replacement shell;
  for (const auto& [arguments, name] : {std::pair("sort in -o to/out", "to/out"),
                                        {"sort in --local-store 64K --trace to/out >/dev/null", "to/out"},
                                        {"sort in >out", "standard output"}}) {
    for (const std::string faults : {"", "named"}) {
      CHECK(shell.refusal_of("ulimit -f 1; " + Replacement::faulty(faults, arguments)) ==
            fmt::format("octad: {}: File too large\n", name));
      CHECK(shell.left() == "old");
    }
  }
}

TEST_CASE("a closed pipe ends the command silently and without litter, whether or not SIGPIPE is ignored") {
  const Replacement shell;
  const std::string command = Replacement::faulty("named", "sort in in in in --stats-json to/out");
  for (const std::string disposition : {"default", "ignore"}) {
    const auto outcome = shell.run(fmt::format("(env --{}-signal=PIPE {}; echo $? >status) | :", disposition, command));
    CHECK(outcome.errors.empty());
    CHECK(shell.read("status") == fmt::format("{}\n", 128 + SIGPIPE));
    CHECK(shell.left() == "old");
  }
}

#ifndef OCTAD_SANITIZED
TEST_CASE("whenever memory runs out, the command says so, and leaves no part of its output") {
  const Replacement shell;
  int status = 2;
  int allocation = 1;
  for (; status == 2; allocation += 1 + allocation / 64) {
    const auto outcome = shell.run(Replacement::faulty(fmt::format("named new={}", allocation),
                                                       "sort in --workers 2 -o to/out --stats-json stats"));
    status = outcome.status;
    CAPTURE(allocation);
    CAPTURE(outcome.errors);
    REQUIRE((status == 0 || (status == 2 && outcome.errors.find("memory") != std::string::npos)));
    REQUIRE((shell.left() == "whole" || (status == 2 && shell.left() == "old")));
  }
  CHECK(allocation > 100);
}

TEST_CASE("a decoder that runs out of memory does not blame the file") {
  const Shell shell;
  // This zstd frame asks for a window of 2 GiB.
  CHECK(shell.refusal_of(
            R"(printf '\50\265\57\375\0\250\11\0\0a' >in; ulimit -v 1000000; octad sort --memory 8G --workers 1 in)") ==
        "octad: out of memory\n");
}
#endif

}  // namespace
}  // namespace octad::test
