#include "commands/command.hpp"

octad::Cluster octad::apps::make_cluster(const RuntimeOptions& options) { return Cluster(options); }

int main(int argc, char** argv) {
  using namespace octad::apps;
  return run_subcommand(
      {"octad",
       "No file, or -, is standard input.",
       {wordcount_command, count_command, sort_command, match_command, pageviews_command, index_command,
        groupby_command, kmeans_command, linreg_command, ep_command, nbody_command, histogram_command, matmul_command,
        similarity_command, script_command, serve_command, info_command}},
      argc, argv);
}
