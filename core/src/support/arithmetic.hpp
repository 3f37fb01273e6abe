#pragma once

#include <atomic>
#include <cstddef>

namespace octad::detail {

inline constexpr std::size_t KiB = 1024;
inline constexpr std::size_t MiB = 1024 * KiB;
inline constexpr std::size_t cache_line = 64;

constexpr std::size_t divide_up(std::size_t n, std::size_t divisor) { return n / divisor + (n % divisor != 0 ? 1 : 0); }

constexpr std::size_t round_up(std::size_t n, std::size_t step) { return divide_up(n, step) * step; }

/// Where share `index` starts when `n` things are cut into `shares` that differ by at most one.
constexpr std::size_t share_start(std::size_t n, std::size_t shares, std::size_t index) {
  return n / shares * index + (index < n % shares ? index : n % shares);
}

/// Raises `value` to `least` unless it is there already. Many threads may do so at once.
template <class T>
void raise_to(std::atomic<T>& value, T least) {
  T seen = value.load(std::memory_order_relaxed);
  while (seen < least && !value.compare_exchange_weak(seen, least, std::memory_order_relaxed)) {
  }
}

}  // namespace octad::detail
