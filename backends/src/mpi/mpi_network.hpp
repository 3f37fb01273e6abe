#pragma once

#include <mpi.h>

#include <memory>

#include "mpi/network.hpp"

namespace octad::detail {

/// Makes a network on a duplicate of `communicator`. Every rank must call it.
std::unique_ptr<Network> mpi_network(MPI_Comm communicator);

}  // namespace octad::detail
