#include <fcntl.h>
#include <unistd.h>

#include <octad/mpi.hpp>

#include "cli/program.hpp"
#include "commands/command.hpp"
#include "io/messages.hpp"

namespace {

/// Returns whether every rank was `ready` at its first call. Options are parsed before a `Cluster` exists to spread an
/// error, so this is how a rank learns that another one refused them.
bool all_ready(bool ready) {
  static const bool all = [&] {
    int answer = ready ? 1 : 0;
    MPI_Allreduce(MPI_IN_PLACE, &answer, 1, MPI_INT, MPI_MIN, MPI_COMM_WORLD);
    return answer != 0;
  }();
  return all;
}

}  // namespace

octad::Cluster octad::apps::make_cluster(const RuntimeOptions& options) {
  if (!all_ready(true)) throw Error("another rank refused the command or its options");
  return cluster_of(MPI_COMM_WORLD, options);
}

// Every rank learns of any error, so only rank 0 prints it. Only rank 0 exits with a failure, too, because a launcher
// may kill it, before it has printed, as soon as another rank fails.
int main(int argc, char** argv) {
  using namespace octad::apps;
  prepare_process();
  int thread_support = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  if (rank != 0) {
    set_quiet(true);
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDOUT_FILENO);
  }
  const int status = run_subcommand(
      {"octad-mpi",
       "Start it with mpirun or srun. Each rank reads its share of the files, and rank 0 writes the output.",
       {wordcount_command, count_command, sort_command, pageviews_command, groupby_command, kmeans_command,
        ep_command}},
      argc, argv);
  all_ready(false);
  MPI_Finalize();
  return rank == 0 ? status : 0;
}
