#include "commands/command.hpp"
#include "session.hpp"

int octad::apps::Command::run(std::vector<std::string> files) {
  Session session(std::string(help().name), std::move(settings_), std::move(files));
  execute(session);
  session.finish();
  return 0;
}

int main(int argc, char** argv) {
  using namespace octad::apps;
  return run_subcommand(
      {"octad", "No file, or -, is standard input.", {wordcount_command, count_command, sort_command, info_command}},
      argc, argv);
}
