#include "support/fork_guard.hpp"

#include <pthread.h>

#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>

namespace octad::detail {

std::atomic<unsigned> ForkGuard::forks = 0;

ForkGuard::ForkGuard() {
  [[maybe_unused]] static const bool counting = [] {
    if (pthread_atfork(nullptr, nullptr, [] { ++forks; }) != 0) throw_out_of_memory();
    return true;
  }();
}

void ForkGuard::refuse() { throw Error("a runtime cannot be used in a forked child; make a new one there"); }

}  // namespace octad::detail
