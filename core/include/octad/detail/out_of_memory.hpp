// The library's failed allocations reach the user as an `Error`; the user's own stay a `std::bad_alloc`.
#pragma once

#include <exception>
#include <new>

namespace octad::detail {

/// Throws the library's error for a failed allocation, without allocating.
[[noreturn]] void throw_out_of_memory();

/// Carries a user's `std::bad_alloc` from `as_user` out to `as_library`.
struct UsersFailure {
  std::exception_ptr error;
};

/// Runs the library's part of a user's call, and turns its failed allocations into an `Error`.
template <class Work>
decltype(auto) as_library(Work&& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw_out_of_memory();
  } catch (const UsersFailure& failure) {
    std::rethrow_exception(failure.error);
  }
}

/// Runs a user's code from somewhere inside `as_library`, which then rethrows its `std::bad_alloc` as it is.
template <class Work>
decltype(auto) as_user(Work&& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw UsersFailure{std::current_exception()};
  }
}

}  // namespace octad::detail
