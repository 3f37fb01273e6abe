// Makes allocations and system calls fail on purpose, in every thread. interposers.cpp asks before each of them.
#pragma once

#include <cstdint>

namespace octad::test {

/// The calls that fail for like reasons.
enum class Site {
  allocate,    ///< operator new, posix_memalign
  map,         ///< mmap
  thread,      ///< pthread_create
  descriptor,  ///< open, mkostemp, epoll_create1, eventfd, timerfd_create
  read,        ///< read, pread
  write,       ///< pwrite
  poll,        ///< poll
  watch,       ///< epoll_ctl
  inspect,     ///< fstat
  advise,      ///< madvise, posix_fadvise
};

struct Fault {
  /// Stands in for an `errno`, and means that the call moves only some of its bytes.
  static constexpr int partial = -1;

  Site site = Site::allocate;
  int error = 0;
  bool lasts = false;  ///< Every later call fails too.
};

/// While it lives, the call at the fault's site that comes after `passed` others fails. Only one may exist at a time.
class Injection {
 public:
  Injection(Fault fault, std::uint64_t passed);
  Injection(const Injection&) = delete;
  Injection& operator=(const Injection&) = delete;
  ~Injection();

  /// The number of calls, failed or not, at the site of the latest injection.
  static std::uint64_t calls();
};

/// While it lives, this thread's calls neither fail nor count: for a test's own work.
class Spared {
 public:
  Spared();
  Spared(const Spared&) = delete;
  Spared& operator=(const Spared&) = delete;
  ~Spared();
};

auto spared(auto work) {
  const Spared guard;
  return work();
}

/// While it lives, threads give up their CPU at random where they allocate or let go of a lock.
class Jitter {
 public:
  /// Threads yield at one such place in `rarity`, or never if that is 0.
  Jitter(std::uint64_t seed, unsigned rarity);
  Jitter(const Jitter&) = delete;
  Jitter& operator=(const Jitter&) = delete;
  ~Jitter();
};

/// The error of this call, or 0.
int injected_error(Site site);
void maybe_yield();

}  // namespace octad::test
