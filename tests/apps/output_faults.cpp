// When this library is preloaded into a program, its output meets the faults that $FAULTS lists:
//   named            the file system has no unnamed files
//   stutter          every other call is interrupted, and writes are short
//   CALL=N           the call fails with errno N
//   CALL!N           signal N arrives just before it
//   log              the calls that settle a file are named on standard error
// where CALL is write, sync_file, link, rename, sync_folder or close. One more fault concerns memory:
//   new=N            the Nth allocation fails, and all after it
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdarg>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <new>

namespace {

const char* fault(const char* name) {
  const char* const faults = std::getenv("FAULTS");  // NOLINT(concurrency-mt-unsafe)
  const char* const found = faults != nullptr ? std::strstr(faults, name) : nullptr;
  return found != nullptr ? found + std::strlen(name) : nullptr;
}

int number_after(const char* name, char mark) {
  const char* const rest = fault(name);
  return rest != nullptr && *rest == mark ? std::atoi(rest + 1) : 0;
}

bool is_interrupted() {
  static std::atomic<unsigned> calls;
  if (fault("stutter") == nullptr || calls++ % 2 != 0) return false;
  errno = EINTR;
  return true;
}

bool fails(const char* call) {
  if (fault("log") != nullptr) {
    syscall(SYS_write, STDERR_FILENO, call, std::strlen(call));
    syscall(SYS_write, STDERR_FILENO, " ", 1);
  }
  if (const int signal = number_after(call, '!')) kill(getpid(), signal);
  const int error = number_after(call, '=');
  if (error != 0) errno = error;
  return error != 0;
}

mode_t kind_of(int descriptor) {
  struct stat status {};
  fstat(descriptor, &status);
  return status.st_mode & S_IFMT;
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): the C library's names are reserved.
extern "C" {

int open(const char* path, int flags, ...) {
  const bool unnamed = (flags & O_TMPFILE) == O_TMPFILE;
  const bool creates = unnamed || (flags & O_CREAT) != 0;
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = creates ? va_arg(rest, mode_t) : 0;  // NOLINT(clang-analyzer-valist.Uninitialized)
  va_end(rest);
  if (creates && is_interrupted()) return -1;
  if (!unnamed || fault("named") == nullptr) return static_cast<int>(syscall(SYS_openat, AT_FDCWD, path, flags, mode));
  errno = EOPNOTSUPP;
  return -1;
}

ssize_t write(int descriptor, const void* bytes, std::size_t size) {
  if (descriptor != STDERR_FILENO && kind_of(descriptor) == S_IFREG) {
    if (is_interrupted() || fails("write")) return -1;
    if (fault("stutter") != nullptr) size = std::min<std::size_t>(size, 1000);
  }
  return syscall(SYS_write, descriptor, bytes, size);
}

int fsync(int descriptor) {
  if (is_interrupted() || fails(kind_of(descriptor) == S_IFDIR ? "sync_folder" : "sync_file")) return -1;
  return static_cast<int>(syscall(SYS_fsync, descriptor));
}

int linkat(int from_folder, const char* from, int to_folder, const char* to, int flags) noexcept {
  if (is_interrupted() || fails("link")) return -1;
  return static_cast<int>(syscall(SYS_linkat, from_folder, from, to_folder, to, flags));
}

int rename(const char* from, const char* to) noexcept {
  return fails("rename") ? -1 : static_cast<int>(syscall(SYS_renameat2, AT_FDCWD, from, AT_FDCWD, to, 0));
}

int close(int descriptor) {
  const bool written = kind_of(descriptor) == S_IFREG && (fcntl(descriptor, F_GETFL) & O_ACCMODE) == O_WRONLY;
  const auto result = static_cast<int>(syscall(SYS_close, descriptor));
  return written && fault("close") != nullptr && fails("close") ? -1 : result;
}
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

#ifndef OCTAD_SANITIZED  // Sanitizers replace operator new themselves.
void* operator new(std::size_t size) {
  static std::atomic<int> count;
  static const int first_failure = number_after("new", '=');
  // Shared libraries allocate as they load, when no program can report a failure. So allocations count only once octad
  // has set its terminate handler, which is among the first things that it does.
  const bool counts = first_failure != 0 && std::get_terminate() != __gnu_cxx::__verbose_terminate_handler;
  void* const bytes = counts && ++count >= first_failure ? nullptr : std::malloc(size);
  if (bytes == nullptr) throw std::bad_alloc();
  return bytes;
}
void operator delete(void* bytes) noexcept { std::free(bytes); }
void operator delete(void* bytes, std::size_t /*size*/) noexcept { std::free(bytes); }
#endif
