#include "commands/command.hpp"
#include "session.hpp"

int octad::apps::Command::run(std::vector<std::string> operands) {
  std::vector<std::string> files = files_among(std::move(operands));
  if (help().operands.empty()) files = {"/dev/null"};  // Nobody is typing its input.
  Session session(std::string(help().name), std::move(settings_), std::move(files));
  execute(session);
  session.finish();
  return session.exit_status;
}

int main(int argc, char** argv) {
  using namespace octad::apps;
  return run_subcommand({"octad",
                         "No file, or -, is standard input.",
                         {wordcount_command, count_command, sort_command, match_command, pageviews_command,
                          index_command, groupby_command, kmeans_command, linreg_command, ep_command, nbody_command,
                          histogram_command, matmul_command, similarity_command, info_command}},
                        argc, argv);
}
