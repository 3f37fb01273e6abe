// Makes std::string_view work in kernels. Its searches and comparisons call three of the host compiler's built-ins,
// and nvcc silently treats such a call from a constexpr function as unreachable. The target octad::cuda includes this
// before anything else.
#pragma once

#ifdef __CUDA_ARCH__

#ifdef _CHAR_TRAITS_H
#error "octad: include <octad/cuda.cuh> before any standard header, or link the CMake target octad::cuda"
#endif

#include <cstddef>
#include <cstring>

namespace octad::detail {

constexpr std::size_t string_length(const char* text) {
  std::size_t length = 0;
  while (text[length] != 0) ++length;
  return length;
}

inline __host__ __device__ int compare_memory(const void* left, const void* right, std::size_t size) {
  const auto* const a = static_cast<const unsigned char*>(left);
  const auto* const b = static_cast<const unsigned char*>(right);
  for (std::size_t i = 0; i < size; ++i) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return 0;
}

inline __host__ __device__ void* find_in_memory(const void* memory, int wanted, std::size_t size) {
  auto* const bytes = static_cast<unsigned char*>(const_cast<void*>(memory));
  for (std::size_t i = 0; i < size; ++i) {
    if (bytes[i] == static_cast<unsigned char>(wanted)) return bytes + i;
  }
  return nullptr;
}

}  // namespace octad::detail

#define __builtin_strlen ::octad::detail::string_length
#define __builtin_memcmp ::octad::detail::compare_memory
#define __builtin_memchr ::octad::detail::find_in_memory
#include <string_view>
#undef __builtin_strlen
#undef __builtin_memcmp
#undef __builtin_memchr

#endif
