// Jobs across the ranks of an MPI communicator. Link the CMake target octad::mpi.
//
//     int thread_support = 0;
//     MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &thread_support);
//     octad::Cluster cluster = octad::cluster_of(MPI_COMM_WORLD);
//     const auto job = octad::map_reduce<std::string_view, int>(
//         [](std::string_view line, auto& emit) { emit(line, 1); }, std::plus<>{});
//     const auto own_counts = octad::run(cluster, job, octad::share_of(octad::file_lines("log.txt")));
//     MPI_Finalize();
#pragma once

#include <mpi.h>

#include <octad/cluster.hpp>

namespace octad {

/// Makes a cluster of the ranks of `communicator`. Every rank must call it. The cluster uses a duplicate of
/// `communicator`, and only from the calling thread.
Cluster cluster_of(MPI_Comm communicator, const RuntimeOptions& options = {});

}  // namespace octad
