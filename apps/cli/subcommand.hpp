#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "cli/options.hpp"

namespace octad::apps {

/// What the first argument of a program names.
class Subcommand {
 public:
  struct Help {
    std::string_view name;
    std::string_view summary;
    std::string_view example;
    std::string_view operands = "[FILE...]";  ///< Empty if it takes none.
  };

  virtual ~Subcommand() = default;
  [[nodiscard]] virtual Help help() const = 0;
  /// Its own options, which set its members.
  virtual Options options() = 0;
  /// Those that it shares with its siblings, which the help lists apart.
  virtual Options common_options() { return {}; }
  /// Returns the exit status.
  virtual int run(std::vector<std::string> operands) = 0;
  /// Parses `arguments`, whose first is its name, and runs.
  virtual int start(std::string_view program, std::span<char*> arguments);

 protected:
  /// As a shell would take it.
  [[nodiscard]] const std::string& command_line() const { return command_line_; }

 private:
  std::string command_line_;
};

struct Program {
  std::string_view name;
  std::string_view summary;
  std::vector<std::unique_ptr<Subcommand> (*)()> commands;
};

/// The whole of a `main`.
int run_subcommand(const Program& program, int argc, char** argv) noexcept;

}  // namespace octad::apps
