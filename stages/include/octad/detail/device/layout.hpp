// nvcc lays some types out differently in device code: `long double`, and a struct that ends in an empty
// `[[no_unique_address]]` member. `sizeof` does not show that, but pointer arithmetic does.
#pragma once

#include <cstddef>
#include <octad/detail/host_device.hpp>

namespace octad::detail {

// Without optimisation the call below would stay for every type.
#if defined(__CUDA_ARCH__) && !defined(__CUDACC_DEBUG__)

/// It is never defined, so the build fails with its name and the type's size if a call remains. The type itself
/// cannot be the parameter, since a function of a type from an unnamed namespace must be defined.
template <std::size_t size>
__device__ void octad_cannot_pass_a_type_whose_layout_differs_on_the_device();

template <class T>
__device__ void require_same_layout(const void* somewhere) {
  const auto* const first = static_cast<const T*>(somewhere);
  if (reinterpret_cast<const char*>(first + 1) - reinterpret_cast<const char*>(first) != std::ptrdiff_t{sizeof(T)})
    octad_cannot_pass_a_type_whose_layout_differs_on_the_device<sizeof(T)>();
}

#else

template <class T>
OCTAD_FN void require_same_layout(const void* /*somewhere*/) {}

#endif

}  // namespace octad::detail
