#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/options.hpp"

namespace octad::apps {

/// One of a program's commands, which its first argument chooses.
class Subcommand {
 public:
  struct Help {
    std::string_view name;
    std::string_view summary;
    std::string_view example;
    std::string_view operands = "[FILE...]";  ///< Empty if the command takes no operands.
  };

  virtual ~Subcommand() = default;
  [[nodiscard]] virtual Help help() const = 0;
  /// Returns the command's own options, which write to its members.
  virtual Options options() = 0;
  /// Returns the options that it shares with other commands, which the help lists separately.
  virtual Options common_options() { return {}; }
  /// Returns the exit status.
  virtual int run(std::vector<std::string> operands) = 0;
  /// Parses `arguments`, which start with the command's name, and calls `run`.
  virtual int start(std::string_view program, std::span<char*> arguments);

 protected:
  /// The command line, quoted so that a shell would read the same arguments.
  [[nodiscard]] std::string command_line() const;

 private:
  std::string program_;
  std::vector<const char*> arguments_;  // In the order in which they were given, which parsing does not keep.
};

struct Program {
  std::string_view name;
  std::string_view summary;
  std::vector<std::unique_ptr<Subcommand> (*)()> commands;
};

/// Runs the command that the arguments name, and returns the exit status for `main`.
int run_subcommand(const Program& program, int argc, char** argv) noexcept;

}  // namespace octad::apps
