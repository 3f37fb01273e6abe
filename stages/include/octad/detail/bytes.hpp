// Loading, copying, comparing and hashing short runs of bytes, inline and without reading past their end.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <octad/detail/host_device.hpp>
#include <string_view>

namespace octad::detail {

static_assert(std::endian::native == std::endian::little, "octad: only little-endian machines are supported");

template <class Word = std::uint64_t>
OCTAD_FN std::uint64_t load(const char* bytes) {
  Word word;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

/// Reverses a word's bytes, so that the first in memory becomes the most significant.
OCTAD_FN inline std::uint64_t big_endian(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  const auto swapped = [](std::uint64_t half) {
    return std::uint64_t{__byte_perm(static_cast<unsigned>(half), 0, 0x0123)};
  };
  return swapped(word) << 32 | swapped(word >> 32);
#else
  return __builtin_bswap64(word);
#endif
}

/// Loads up to 7 bytes, padded with zeros. It does not branch on their number, since the lengths of words are
/// unpredictable.
[[gnu::always_inline]] OCTAD_FN inline std::uint64_t load_few(const char* bytes, std::size_t size) {
  if (size == 0) return 0;
  const char* const zeros = "\0\0\0\0\0\0\0";
  const std::array sources{zeros + 4, bytes};
  const char* const four = sources[size / 4];
  const auto byte = [bytes](std::size_t at) { return load<std::uint8_t>(bytes + at) << (8 * at); };
  return load<std::uint32_t>(four) | load<std::uint32_t>(four + size - 4) << (8 * (size % 4)) | byte(0) |
         byte(size / 2) | byte(size - 1);
}

OCTAD_FN inline void copy_bytes(char* to, const char* from, std::size_t size) {
  if (size >= 16 && size <= 32) {
    std::memcpy(to, from, 16);
    std::memcpy(to + size - 16, from + size - 16, 16);
  } else if (size != 0) {
    std::memcpy(to, from, size);
  }
}

/// Both strings must have `size` bytes, and at least 16.
OCTAD_FN inline bool equal_bytes(const char* a, const char* b, std::size_t size) {
  if (size > 32) return std::string_view(a, size) == std::string_view(b, size);
  const auto difference = [&](std::size_t at) { return load(a + at) ^ load(b + at); };
  return (difference(0) | difference(8) | difference(size - 16) | difference(size - 8)) == 0;
}

/// Fetches what lies `distance` bytes past `address`, which need not be part of any object.
[[gnu::always_inline]] inline void prefetch(const void* address, std::size_t distance = 0) {
  asm volatile("");  // g++ takes a function that only prefetches to have no effect, and drops the calls to it.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  __builtin_prefetch(reinterpret_cast<const void*>(reinterpret_cast<std::uintptr_t>(address) + distance));
}

/// Multiplies to 128 bits, and folds the product's two halves together.
OCTAD_FN inline std::uint64_t fold_product(std::uint64_t a, std::uint64_t b) {
#if defined(__x86_64__) && !defined(__CUDA_ARCH__)  // g++ 12 surrounds the product with as many moves as it has work.
  std::uint64_t high = 0;
  asm("mul %2" : "+a"(a), "=d"(high) : "r"(b) : "cc");
  return a ^ high;
#else
  const auto product = static_cast<__uint128_t>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64);
#endif
}

/// It takes two rounds, so that keys which differ only in their high bits also fill a table evenly.
OCTAD_FN inline std::uint64_t hash_word(std::uint64_t word, std::uint64_t seed) {
  constexpr std::uint64_t golden_ratio = 0x9E3779B97F4A7C15;
  return fold_product(fold_product(word ^ seed, golden_ratio), golden_ratio);
}

OCTAD_FN inline std::uint64_t hash_words(std::uint64_t low, std::uint64_t high, std::uint64_t seed) {
  constexpr std::uint64_t fraction_of_pi = 0x243F6A8885A308D3;
  return fold_product(fold_product(low ^ seed, high ^ std::rotl(seed, 29)), fraction_of_pi);
}

OCTAD_FN inline std::uint64_t hash_bytes(const char* bytes, std::size_t size, std::uint64_t seed) {
  if (size < 8) return hash_word(load_few(bytes, size) | std::uint64_t{size} << 56, seed);
  std::uint64_t state = seed ^ hash_word(size, 0);
  if (size <= 16) return hash_words(load(bytes), load(bytes + size - 8), state);
  const char* const tail = bytes + size - 16;
  for (; bytes < tail; bytes += 16) state = fold_product(load(bytes) ^ state, load(bytes + 8) ^ seed);
  return hash_words(load(tail), load(tail + 8), state);
}

}  // namespace octad::detail
