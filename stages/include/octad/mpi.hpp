// Jobs across the ranks of an MPI communicator. Link octad::mpi.
#pragma once

#include <mpi.h>

#include <octad/cluster.hpp>

namespace octad {

/// Makes a cluster of the ranks of `communicator`. Every rank must call it. The cluster uses a duplicate of
/// `communicator`, and only from the calling thread.
Cluster cluster_of(MPI_Comm communicator, const RuntimeOptions& options = {});

}  // namespace octad
