// The library's failed allocations reach the user as an `Error`; the user's own stay a `std::bad_alloc`.
#pragma once

#include <exception>
#include <new>

namespace octad::detail {

/// Needs no memory itself.
[[noreturn]] void throw_out_of_memory();

/// Carries a user's `std::bad_alloc` from `as_user` out to `as_library`.
struct UsersFailure {
  std::exception_ptr error;
};

/// Around what the library does on a user's call.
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

/// Around a user's code that is called somewhere inside `as_library`.
template <class Work>
decltype(auto) as_user(Work&& work) {
  try {
    return work();
  } catch (const std::bad_alloc&) {
    throw UsersFailure{std::current_exception()};
  }
}

}  // namespace octad::detail
