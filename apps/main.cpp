#include "commands/command.hpp"

octad::Cluster octad::apps::make_cluster(const RuntimeOptions& options) { return Cluster(options); }

int main(int argc, char** argv) {
  using namespace octad::apps;
  Program program{"octad",
                  "No file, or -, is standard input.",
                  {wordcount_command, count_command, sort_command, match_command, pageviews_command, index_command,
                   groupby_command, kmeans_command, linreg_command, ep_command, nbody_command, histogram_command,
                   matmul_command, similarity_command}};
#ifdef OCTAD_APPS_HAVE_SCRIPT
  program.commands.insert(program.commands.end(), {script_command, serve_command});
#endif
  program.commands.push_back(info_command);
  return run_subcommand(program, argc, argv);
}
