#include "cli/program.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <exception>
#include <new>
#include <stdexcept>

#include "io/messages.hpp"
#include "io/temporary_name.hpp"

namespace octad::apps {
namespace {

// A file that is opened later must not take the number of a closed standard input, output or error. Each stand-in is
// opened in the wrong direction, so that using it still fails.
void reserve_standard_descriptors() {
  for (const int descriptor : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(descriptor, F_GETFD) < 0) open("/dev/null", descriptor == STDIN_FILENO ? O_WRONLY : O_RDONLY);
  }
}

/// Reports the exception that is being handled, without allocating.
void complain_of_exception() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    complain("out of memory");
  } catch (const std::length_error&) {  // A container was asked for more than can be addressed.
    complain("out of memory");
  } catch (const std::exception& error) {
    complain(error.what());
  } catch (...) {
    std::abort();
  }
}

// This is the terminate handler. Even a destructor may allocate, as a JSON value's does, and nothing can catch its
// failure.
[[noreturn]] void end_without_unwinding() {
  TemporaryName::remove_all();
  set_quiet(false);
  if (!std::current_exception()) std::abort();
  complain_of_exception();
  _exit(2);
}

}  // namespace

void prepare_process() noexcept {
  reserve_standard_descriptors();
  std::signal(SIGXFSZ, SIG_IGN);  // The write fails instead, and can be reported.
  std::set_terminate(end_without_unwinding);
  // The commands need none of hwloc's plugins, and the library cannot disable them once MPI has started threads.
  setenv("HWLOC_PLUGINS_PATH", "", 0);  // NOLINT(concurrency-mt-unsafe): there is one thread so far.
  // A script shares a matrix product among the workers itself, so OpenBLAS needs no threads.
  setenv("OPENBLAS_NUM_THREADS", "1", 1);  // NOLINT(concurrency-mt-unsafe)
}

int run_program(const std::function<int()>& body) noexcept {
  prepare_process();
  try {
    return body();
  } catch (const std::exception&) {
    complain_of_exception();
  }
  return 2;
}

}  // namespace octad::apps
