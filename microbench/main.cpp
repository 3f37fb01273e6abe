#include "cli/subcommand.hpp"
#include "subcommands/subcommands.hpp"

int main(int argc, char** argv) {
  using namespace octad::microbench;
  return octad::apps::run_subcommand(
      {"octad-microbench",
       "Finds what limits a job of a given shape on this machine, and whether it should hash or sort.",
       {run_command, sweep_command, compare_command, paper_command, report_command, diff_command, suite_command,
        predict_command, stream_command, tasks_command,
#ifdef OCTAD_APPS_HAVE_OPENCL
        tune_command
#endif
       }},
      argc, argv);
}
