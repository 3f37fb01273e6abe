// Jobs across the ranks of an MPI communicator. Link octad::mpi.
#pragma once

#include <mpi.h>

#include <octad/cluster.hpp>

namespace octad {

/// Every rank calls it. The cluster uses a duplicate of `communicator`, from this thread alone.
Cluster cluster_of(MPI_Comm communicator, const RuntimeOptions& options = {});

}  // namespace octad
