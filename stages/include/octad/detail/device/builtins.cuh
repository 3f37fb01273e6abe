// Makes the standard library's searches, comparisons and copies work in kernels. They call the host compiler's
// built-ins, and nvcc silently treats such a call from a constexpr function as unreachable. The target octad::cuda
// includes this file before anything else, even before nvcc's own header.
#pragma once

#define OCTAD_DEVICE_BUILTINS

// Both macros are tested, since nvcc also defines `__CUDA_ARCH__` when it passes preprocessed code to the host
// compiler.
#if defined(__CUDACC__) && defined(__CUDA_ARCH__)

// The C library's inline wrappers must keep the real built-ins, so they are included before the macros below.
#include <string.h>

namespace octad::detail {

using Size = decltype(sizeof 0);

constexpr Size string_length(const char* text) {
  Size length = 0;
  while (text[length] != 0) ++length;
  return length;
}

__attribute__((host, device)) inline int compare_memory(const void* left, const void* right, Size size) {
  const auto* const a = static_cast<const unsigned char*>(left);
  const auto* const b = static_cast<const unsigned char*>(right);
  for (Size i = 0; i < size; ++i) {
    if (a[i] != b[i]) return a[i] - b[i];
  }
  return 0;
}

__attribute__((host, device)) inline void* find_in_memory(const void* memory, int wanted, Size size) {
  auto* const bytes = static_cast<unsigned char*>(const_cast<void*>(memory));
  for (Size i = 0; i < size; ++i) {
    if (bytes[i] == static_cast<unsigned char>(wanted)) return bytes + i;
  }
  return nullptr;
}

__attribute__((host, device)) inline void* move_memory(void* target, const void* source, Size size) {
  auto* const to = static_cast<unsigned char*>(target);
  const auto* const from = static_cast<const unsigned char*>(source);
  for (Size i = 0; i < size; ++i) {
    const Size at = to < from ? i : size - 1 - i;
    to[at] = from[at];
  }
  return target;
}

}  // namespace octad::detail

#define __builtin_strlen(...) ::octad::detail::string_length(__VA_ARGS__)
#define __builtin_memcmp(...) ::octad::detail::compare_memory(__VA_ARGS__)
#define __builtin_memchr(...) ::octad::detail::find_in_memory(__VA_ARGS__)
#define __builtin_memmove(...) ::octad::detail::move_memory(__VA_ARGS__)

#endif
