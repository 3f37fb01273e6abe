#include <octad/mpi.hpp>

#include "mpi/mpi_network.hpp"

namespace octad {

Cluster cluster_of(MPI_Comm communicator, const RuntimeOptions& options) {
  return detail::cluster_on(detail::mpi_network(communicator), options);
}

}  // namespace octad
