#pragma once

#include <memory>

#include "cli/settings.hpp"
#include "cli/subcommand.hpp"

namespace octad::apps {

class Session;

/// A command of `octad`: it has the common options, and works in a session.
class Command : public Subcommand {
 public:
  Options common_options() final { return settings_.options(); }
  int run(std::vector<std::string> files) final;

 private:
  virtual void execute(Session& session) = 0;

  Settings settings_;
};

std::unique_ptr<Subcommand> wordcount_command();
std::unique_ptr<Subcommand> count_command();
std::unique_ptr<Subcommand> sort_command();
std::unique_ptr<Subcommand> info_command();

}  // namespace octad::apps
