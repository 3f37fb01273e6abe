#include <iostream>
#include <octad/mpi.hpp>

// Counts the requests of each client in a log that all ranks can read.
int main(int argc, char** argv) {
  int threads = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threads);
  octad::Cluster cluster = octad::cluster_of(MPI_COMM_WORLD);
  const auto job = octad::map_reduce<std::string_view, std::uint64_t>(
      [](std::string_view line, auto& emit) { emit(line.substr(0, line.find(' ')), 1); }, std::plus<>{});
  const auto log = octad::file_lines(argc > 1 ? argv[1] : "/dev/stdin");
  const auto counts = octad::run(cluster, job, octad::share_of(log), {.sorted = true});
  octad::gather(cluster, counts, [](const auto& piece) {
    for (const auto& [client, requests] : piece) std::cout << client << ' ' << requests << '\n';
  });
  MPI_Finalize();
}
