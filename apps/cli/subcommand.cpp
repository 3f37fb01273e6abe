#include "cli/subcommand.hpp"

#include <fmt/format.h>

#include <octad/error.hpp>

#include "cli/program.hpp"
#include "io/output_file.hpp"

namespace octad::apps {
namespace {

int print(std::string_view text) {
  OutputFile().write(text);
  return 0;
}

std::string for_shell(std::string_view word) {
  if (!word.empty() && word.find_first_of(" \t\n\"'\\$`&|;<>()[]{}*?!#~") == std::string_view::npos)
    return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? std::string("'\\''") : std::string(1, letter);
  return quoted + "'";
}

std::string overview(const Program& program) {
  std::string text = fmt::format("Usage: {} COMMAND [OPTIONS] ...\n{}\n\nCommands:\n", program.name, program.summary);
  for (const auto make : program.commands)
    text += fmt::format("  {:10} {}\n", make()->help().name, make()->help().summary);
  return text + fmt::format("\n`{0} COMMAND --help` shows a command's options, and `{0} --version` the version.\n",
                            program.name);
}

int dispatch(const Program& program, std::span<char*> arguments) {
  if (arguments.size() < 2) throw Error("no command was given\n" + overview(program));
  const std::string_view word = arguments[1];
  if (word == "--help" || word == "-h" || word == "help") return print(overview(program));
  if (word == "--version") return print(fmt::format("{} {}\n", program.name, OCTAD_VERSION));
  for (const auto make : program.commands) {
    if (const auto command = make(); command->help().name == word)
      return command->start(program.name, arguments.subspan(1));
  }
  const std::string_view cause = word.starts_with('-') ? "options follow the command" : "no such command";
  throw Error(fmt::format("{}: {}; `{} --help` lists the commands", word, cause, program.name));
}

}  // namespace

std::string Subcommand::command_line() const {
  std::string line(program_);
  for (const char* const argument : arguments_) line += ' ' + for_shell(argument);
  return line;
}

int Subcommand::start(std::string_view program, std::span<char*> arguments) {
  program_ = program;
  arguments_.assign(arguments.begin(), arguments.end());

  bool wants_help = false;
  const Options own = options();
  Options common = common_options();
  common.push_back(flag("help", 0, "show this", wants_help));
  Options all = own;
  all.insert(all.end(), common.begin(), common.end());
  std::vector<std::string> operands = parse(all, arguments);

  const Help about = help();
  if (wants_help) {
    return print(fmt::format("{0} {1}: {2}\n\nUsage: {0} {1} [OPTIONS] {3}\nExample: {4}\n\nOptions:\n{5}\n{6}",
                             program, about.name, about.summary, about.operands, about.example, describe(own),
                             describe(common)));
  }
  if (about.operands.empty() && !operands.empty()) {
    throw Error(fmt::format("{}: {} takes only options", operands.front(), about.name));
  }
  return run(std::move(operands));
}

int run_subcommand(const Program& program, int argc, char** argv) noexcept {
  return run_program([&] { return dispatch(program, {argv, static_cast<std::size_t>(argc)}); });
}

}  // namespace octad::apps
