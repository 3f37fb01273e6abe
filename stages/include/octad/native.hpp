// A job can say that its `combine` is a sum, a minimum or a maximum. A GPU then uses its own atomic instructions.
//
//     struct Totals {
//       using Key = int;
//       using Value = std::uint64_t;
//       OCTAD_FN static void map(const Sale& sale, auto& emit) { emit(sale.shop, sale.cents); }
//       static constexpr auto combine = octad::native::sum;
//     };
#pragma once

#include <octad/detail/host_device.hpp>
#include <type_traits>

namespace octad {

namespace detail {

enum class NativeOperation { none, sum, minimum, maximum };

template <NativeOperation operation>
struct NativeCombine {
  template <class Value>
  OCTAD_FN constexpr Value operator()(const Value& a, const Value& b) const {
    if constexpr (operation == NativeOperation::sum) {
      return static_cast<Value>(a + b);
    } else {
      return (operation == NativeOperation::minimum ? b < a : a < b) ? b : a;
    }
  }
};

template <class Combine>
inline constexpr NativeOperation operation_of = NativeOperation::none;
template <NativeOperation operation>
inline constexpr NativeOperation operation_of<NativeCombine<operation>> = operation;

/// What the job has said that its `combine` is.
template <class Job>
inline constexpr NativeOperation declared_operation = NativeOperation::none;
template <class Job>
  requires requires { typename std::type_identity<decltype(Job::combine)>; }
inline constexpr NativeOperation declared_operation<Job> = operation_of<std::remove_cv_t<decltype(Job::combine)>>;

}  // namespace detail

namespace native {
inline constexpr detail::NativeCombine<detail::NativeOperation::sum> sum;
inline constexpr detail::NativeCombine<detail::NativeOperation::minimum> minimum;
inline constexpr detail::NativeCombine<detail::NativeOperation::maximum> maximum;
}  // namespace native

}  // namespace octad
