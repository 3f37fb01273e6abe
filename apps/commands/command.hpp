#pragma once

#include <memory>
#include <string_view>

#include "cli/options.hpp"

namespace octad::apps {

class Session;

class Command {
 public:
  struct Help {
    std::string_view name;
    std::string_view summary;
    std::string_view example;
    bool reads_files = true;
  };

  virtual ~Command() = default;

  [[nodiscard]] virtual Help help() const = 0;
  /// Its own options, which set its members.
  virtual Options options() = 0;
  virtual void run(Session& session) = 0;
};

std::unique_ptr<Command> wordcount_command();
std::unique_ptr<Command> count_command();
std::unique_ptr<Command> sort_command();
std::unique_ptr<Command> info_command();

}  // namespace octad::apps
