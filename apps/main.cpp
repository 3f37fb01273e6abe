#include <fmt/format.h>

#include <array>
#include <memory>
#include <span>
#include <string>

#include "cli/program.hpp"
#include "cli/settings.hpp"
#include "commands/command.hpp"
#include "session.hpp"

namespace octad::apps {
namespace {

constexpr std::array commands{wordcount_command, count_command, sort_command, info_command};

std::string overview() {
  std::string text = "Usage: octad COMMAND [OPTIONS] [FILE...]\nNo file, or -, is standard input.\n\nCommands:\n";
  for (const auto make : commands) text += fmt::format("  {:10} {}\n", make()->help().name, make()->help().summary);
  return text + "\n`octad COMMAND --help` shows a command's options, and `octad --version` the version.\n";
}

void run_command(Command& command, std::span<char*> arguments) {
  const Command::Help help = command.help();
  Settings settings;
  bool wants_help = false;
  const Options own = command.options();
  Options common = settings.options();
  common.push_back(flag("help", 0, "show this", wants_help));
  Options all = own;
  all.insert(all.end(), common.begin(), common.end());
  std::vector<std::string> files = parse(all, arguments);

  if (wants_help) {
    return OutputFile().write(fmt::format(
        "octad {0}: {1}\n\nUsage: octad {0} [OPTIONS]{2}\nExample: {3}\n\nOptions:\n{4}\nOptions of every "
        "command:\n{5}",
        help.name, help.summary, help.reads_files ? " [FILE...]" : "", help.example, describe(own), describe(common)));
  }
  if (!help.reads_files && !files.empty()) throw Error(fmt::format("{}: {} reads no file", files.front(), help.name));
  Session session(std::string(help.name), std::move(settings), std::move(files));
  command.run(session);
  session.finish();
}

void dispatch(std::span<char*> arguments) {
  if (arguments.size() < 2) throw Error("no command was given\n" + overview());
  const std::string_view word = arguments[1];
  if (word == "--help" || word == "-h" || word == "help") return OutputFile().write(overview());
  if (word == "--version") return OutputFile().write("octad " OCTAD_VERSION "\n");
  for (const auto make : commands) {
    if (const auto command = make(); command->help().name == word) return run_command(*command, arguments.subspan(1));
  }
  const std::string_view cause = word.starts_with('-') ? "options follow the command" : "no such command";
  throw Error(fmt::format("{}: {}; `octad --help` lists the commands", word, cause));
}

}  // namespace
}  // namespace octad::apps

int main(int argc, char** argv) {
  return octad::apps::run_program([&] {
    octad::apps::dispatch({argv, static_cast<std::size_t>(argc)});
    return 0;
  });
}
