#include <doctest/doctest.h>
#include <mpi.h>

int main(int count, char** arguments) {
  int thread_support = 0;
  MPI_Init_thread(&count, &arguments, MPI_THREAD_FUNNELED, &thread_support);
  const int status = doctest::Context(count, arguments).run();
  MPI_Finalize();
  return status;
}
