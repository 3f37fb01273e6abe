#pragma once

#include <mpi.h>

#include <memory>

#include "mpi/network.hpp"

namespace octad::detail {

/// On a duplicate of `communicator`. Every rank calls it.
std::unique_ptr<Network> mpi_network(MPI_Comm communicator);

}  // namespace octad::detail
