#pragma once

#include <concepts>
#include <type_traits>

namespace octad::detail {

template <class Signature>
class FunctionRef;

/// Lends a callable to compiled code for the length of a call.
template <class R, class... Args>
class FunctionRef<R(Args...)> {
 public:
  template <class F>
    requires(!std::same_as<F, FunctionRef>)
  FunctionRef(const F& function)  // NOLINT(google-explicit-constructor)
      : object_(&function),
        call_([](const void* object, Args... args) -> R { return (*static_cast<const F*>(object))(args...); }) {}

  R operator()(Args... args) const { return call_(object_, args...); }

 private:
  const void* object_;
  R (*call_)(const void*, Args...);
};

}  // namespace octad::detail
