// The library's failed allocations reach the user as an `Error`; the user's own stay a `std::bad_alloc`.
#pragma once

#include <exception>
#include <new>

namespace octad::detail {

/// Throws the library's error for a failed allocation, without allocating.
[[noreturn]] void throw_out_of_memory();

/// Carries a user's `std::bad_alloc` from `as_user` out to `as_library`. It is one too, since it may pass through the
/// user's `map` on its way.
struct UsersFailure : std::bad_alloc {
  std::exception_ptr error = std::current_exception();
};

/// Throws the `std::bad_alloc` that is being handled as a `UsersFailure`.
[[noreturn]] void rethrow_as_users();

/// Runs the library's part of a user's call, and turns its failed allocations into an `Error`.
template <class Work>
decltype(auto) as_library(Work&& work) {
  try {
    return work();
  } catch (const UsersFailure& failure) {
    std::rethrow_exception(failure.error);
  } catch (const std::bad_alloc&) {
    throw_out_of_memory();
  }
}

/// Runs a user's code from somewhere inside `as_library`, which then rethrows its `std::bad_alloc` as it is.
template <class Work>
decltype(auto) as_user(Work&& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    rethrow_as_users();
  }
}

// `as_user` for a statement of a kernel, where a lambda might not be inlined, and a device has no exceptions.
#ifdef __CUDA_ARCH__
#define OCTAD_AS_USER(...) __VA_ARGS__
#else
#define OCTAD_AS_USER(...)               \
  try {                                  \
    __VA_ARGS__;                         \
  } catch (const std::bad_alloc&) {      \
    ::octad::detail::rethrow_as_users(); \
  }                                      \
  static_assert(true)
#endif

}  // namespace octad::detail
