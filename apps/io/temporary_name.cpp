#include "io/temporary_name.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstdio>
#include <random>
#include <utility>

namespace octad::apps {
namespace {

constexpr std::array ending_signals{SIGHUP, SIGINT, SIGQUIT, SIGPIPE, SIGALRM, SIGTERM, SIGUSR1, SIGUSR2, SIGXCPU};

std::atomic_flag names_in_use;  // A signal handler cannot take a mutex.
TemporaryName* first_name = nullptr;

/// Takes the lock on the list of names, and returns the thread's former signal mask. Signals are blocked first, or a
/// handler could wait for the very thread that it interrupted.
sigset_t lock_names() {
  sigset_t blocked;
  sigset_t former;
  sigemptyset(&blocked);
  for (const int signal : ending_signals) sigaddset(&blocked, signal);
  pthread_sigmask(SIG_BLOCK, &blocked, &former);
  while (names_in_use.test_and_set(std::memory_order_acquire)) poll(nullptr, 0, 1);
  return former;
}

/// Holds the lock on the list of names. A signal's handler waits for it, on whichever thread the signal arrives, so the
/// handler always finds a list that agrees with the file system.
class NamesLock {
 public:
  NamesLock() = default;
  NamesLock(const NamesLock&) = delete;
  NamesLock& operator=(const NamesLock&) = delete;
  ~NamesLock() {
    names_in_use.clear(std::memory_order_release);
    pthread_sigmask(SIG_SETMASK, &former_, nullptr);
  }

 private:
  sigset_t former_ = lock_names();
};

void remove_names_and_end(int signal) {
  TemporaryName::remove_all();
  std::signal(signal, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, signal);
  pthread_sigmask(SIG_UNBLOCK, &only, nullptr);
  raise(signal);
  _exit(128 + signal);  // The first process of a container is not ended by its own signals.
}

// A signal that is ignored, as under nohup, stays ignored.
void catch_ending_signals() {
  for (const int signal : ending_signals) {
    struct sigaction action {};
    if (sigaction(signal, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_handler = remove_names_and_end;
    sigaction(signal, &action, nullptr);
  }
}

}  // namespace

TemporaryName::~TemporaryName() {
  if (!exists()) return;
  const NamesLock lock;
  unlink(path_.c_str());
  forget();
}

bool TemporaryName::create(const std::filesystem::path& folder, const std::function<bool(const char*)>& make) {
  std::random_device random;
  std::filesystem::path path = fmt::format("{}/.octad-{:08x}{:08x}", folder.native(), random(), random());
  catch_ending_signals();
  const NamesLock lock;
  if (!make(path.c_str())) return false;
  path_ = std::move(path);
  next_ = std::exchange(first_name, this);
  return true;
}

bool TemporaryName::rename_to(const std::filesystem::path& target) {
  const NamesLock lock;
  if (std::rename(path_.c_str(), target.c_str()) != 0) return false;
  forget();
  return true;
}

void TemporaryName::remove_all() {
  lock_names();
  for (const TemporaryName* name = first_name; name != nullptr; name = name->next_) unlink(name->path_.c_str());
}

void TemporaryName::forget() {
  TemporaryName** link = &first_name;
  while (*link != this) link = &(*link)->next_;
  *link = next_;
  path_.clear();
}

}  // namespace octad::apps
