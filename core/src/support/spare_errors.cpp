#include "support/spare_errors.hpp"

#include <octad/detail/out_of_memory.hpp>
#include <octad/error.hpp>

namespace octad::detail {
namespace {

// Copies share the message, and the C++ runtime keeps room in reserve for exceptions in flight.
struct SpareErrors {
  Error out_of_memory{"out of memory"};
  Cancelled cancelled;
};

// They are never destroyed, since a static runtime may still need them.
const SpareErrors& spare_errors() {
  static const auto* const errors = new SpareErrors;
  return *errors;
}

[[maybe_unused]] const SpareErrors& made_while_there_is_memory = spare_errors();

}  // namespace

void throw_out_of_memory() { throw Error(spare_errors().out_of_memory); }

void rethrow_as_users() {
  try {
    throw;
  } catch (const UsersFailure&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw UsersFailure();
  }
}

std::exception_ptr cancelled() noexcept { return std::make_exception_ptr(spare_errors().cancelled); }

bool is_cancellation(const std::exception_ptr& error) noexcept {
  try {
    std::rethrow_exception(error);
  } catch (const Cancelled&) {
    return true;
  } catch (...) {
    return false;
  }
}

}  // namespace octad::detail
