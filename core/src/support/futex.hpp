// Sleeping on a word of memory. GCC 12's `std::atomic::wait` can miss a wake-up, and spins before it sleeps.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>

namespace octad::detail {

/// Sleeps until a `futex_wake`, unless `word` has changed from `seen`. It may also return for no reason.
template <class T>
  requires(sizeof(T) == sizeof(int))
void futex_wait(const std::atomic<T>& word, T seen) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, seen, nullptr);
}

template <class T>
void futex_wake(const std::atomic<T>& word) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, INT_MAX);
}

}  // namespace octad::detail
