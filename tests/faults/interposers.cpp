// Stands between the library and the system. CMakeLists.txt has the linker wrap each function that is defined here
// as __wrap_name, which reaches the library's calls but not those of hwloc or the sanitizers.
#include <dlfcn.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdarg>
#include <cstddef>
#include <cstdlib>
#include <new>

#include "faults/injector.hpp"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-*)
extern "C" {
decltype(epoll_create1) __real_epoll_create1;
decltype(epoll_ctl) __real_epoll_ctl;
decltype(eventfd) __real_eventfd;
decltype(fstat) __real_fstat;
decltype(madvise) __real_madvise;
decltype(mkostemp) __real_mkostemp;
decltype(mmap) __real_mmap;
decltype(open) __real_open;
decltype(poll) __real_poll;
decltype(posix_fadvise) __real_posix_fadvise;
decltype(posix_memalign) __real_posix_memalign;
decltype(pread) __real_pread;
decltype(pthread_mutex_unlock) __real_pthread_mutex_unlock;
decltype(pwrite) __real_pwrite;
decltype(read) __real_read;
decltype(timerfd_create) __real_timerfd_create;
[[gnu::weak]] decltype(pthread_create) __interceptor_pthread_create;
}

namespace {

using octad::test::Fault;
using octad::test::injected_error;
using octad::test::maybe_yield;
using octad::test::Site;

bool fails(Site site) {
  const int error = injected_error(site);
  if (error != 0) errno = error;
  return error != 0;
}

bool transfer_fails(Site site, std::size_t& bytes) {
  const int error = injected_error(site);
  if (error == Fault::partial) bytes -= bytes / 2;
  if (error > 0) errno = error;
  return error > 0;
}

void* allocate(std::size_t bytes, std::align_val_t alignment = std::align_val_t{alignof(std::max_align_t)}) noexcept {
  void* memory = nullptr;
  const std::size_t boundary = std::max(static_cast<std::size_t>(alignment), sizeof(void*));
  return posix_memalign(&memory, boundary, bytes) == 0 ? memory : nullptr;
}

void* required(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

extern "C" {

int __wrap_posix_memalign(void** memory, std::size_t alignment, std::size_t bytes) {
  maybe_yield();
  const int error = injected_error(Site::allocate);
  return error != 0 ? error : __real_posix_memalign(memory, alignment, bytes);
}

void* __wrap_mmap(void* address, std::size_t bytes, int protection, int flags, int file, off_t offset) {
  return fails(Site::map) ? MAP_FAILED : __real_mmap(address, bytes, protection, flags, file, offset);
}

int __wrap_open(const char* path, int flags, ...) {
  std::va_list rest;
  va_start(rest, flags);
  const mode_t mode = (flags & O_CREAT) != 0 || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
  va_end(rest);
  return fails(Site::descriptor) ? -1 : __real_open(path, flags, mode);
}

int __wrap_mkostemp(char* name, int flags) { return fails(Site::descriptor) ? -1 : __real_mkostemp(name, flags); }

int __wrap_epoll_create1(int flags) { return fails(Site::descriptor) ? -1 : __real_epoll_create1(flags); }

int __wrap_eventfd(unsigned count, int flags) { return fails(Site::descriptor) ? -1 : __real_eventfd(count, flags); }

int __wrap_timerfd_create(int clock, int flags) {
  return fails(Site::descriptor) ? -1 : __real_timerfd_create(clock, flags);
}

ssize_t __wrap_read(int file, void* buffer, std::size_t bytes) {
  return transfer_fails(Site::read, bytes) ? -1 : __real_read(file, buffer, bytes);
}

ssize_t __wrap_pread(int file, void* buffer, std::size_t bytes, off_t offset) {
  return transfer_fails(Site::read, bytes) ? -1 : __real_pread(file, buffer, bytes, offset);
}

ssize_t __wrap_pwrite(int file, const void* buffer, std::size_t bytes, off_t offset) {
  return transfer_fails(Site::write, bytes) ? -1 : __real_pwrite(file, buffer, bytes, offset);
}

int __wrap_poll(pollfd* requests, nfds_t count, int timeout) {
  return fails(Site::poll) ? -1 : __real_poll(requests, count, timeout);
}

// Only adding takes memory in the kernel.
int __wrap_epoll_ctl(int epoll, int operation, int file, epoll_event* event) {
  return operation == EPOLL_CTL_ADD && fails(Site::watch) ? -1 : __real_epoll_ctl(epoll, operation, file, event);
}

int __wrap_fstat(int file, struct stat* status) { return fails(Site::inspect) ? -1 : __real_fstat(file, status); }

int __wrap_madvise(void* address, std::size_t bytes, int advice) {
  return fails(Site::advise) ? -1 : __real_madvise(address, bytes, advice);
}

int __wrap_posix_fadvise(int file, off_t offset, off_t bytes, int advice) {
  const int error = injected_error(Site::advise);
  return error != 0 ? error : __real_posix_fadvise(file, offset, bytes, advice);
}

int __wrap_pthread_mutex_unlock(pthread_mutex_t* mutex) {
  const int result = __real_pthread_mutex_unlock(mutex);
  maybe_yield();
  return result;
}

// Replaced rather than wrapped, since the call comes from the shared C++ library. A sanitizer must still see it.
int pthread_create(pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*), void* argument) noexcept {
  static auto* const next = __interceptor_pthread_create != nullptr
                                ? __interceptor_pthread_create
                                : reinterpret_cast<decltype(pthread_create)*>(dlsym(RTLD_NEXT, "pthread_create"));
  const int error = injected_error(Site::thread);
  return error != 0 ? error : next(thread, attributes, body, argument);
}

// Clang's ThreadSanitizer overrides the operators below. The library's own calls of `new` still come here.
void* __wrap__Znwm(std::size_t bytes) { return required(allocate(bytes)); }

}  // extern "C"

[[gnu::weak]] void* operator new(std::size_t bytes) { return required(allocate(bytes)); }
[[gnu::weak]] void* operator new(std::size_t bytes, std::align_val_t alignment) {
  return required(allocate(bytes, alignment));
}
[[gnu::weak]] void* operator new(std::size_t bytes, const std::nothrow_t&) noexcept { return allocate(bytes); }
[[gnu::weak]] void* operator new(std::size_t bytes, std::align_val_t alignment, const std::nothrow_t&) noexcept {
  return allocate(bytes, alignment);
}
[[gnu::weak]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, std::size_t) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, std::align_val_t) noexcept { std::free(memory); }
[[gnu::weak]] void operator delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,readability-inconsistent-declaration-*)
