#pragma once

#include <atomic>
#include <cstdint>

#include "support/arithmetic.hpp"

namespace octad::detail {

/// One bit for each bell.
using BellSet = std::uint64_t;

/// An event count, on which a thread waits for news of calls. It reads `rings()`, adds the bell to the `Watchers` of
/// all that it then looks at, and sleeps only while the count is unchanged, so no news slips past it.
///
/// The process has 64 bells, which threads share if there are more. So a subscription is one bit, which needs no
/// memory and is never withdrawn, and a late ring cannot touch a thread or a runtime that has gone.
class alignas(cache_line) Bell {
 public:
  static Bell& of_this_thread();
  static void ring(BellSet bells) {
    if (bells != 0) ring_each(bells);
  }

  [[nodiscard]] BellSet bit() const;
  [[nodiscard]] std::uint32_t rings() const { return rings_.load(); }
  /// Returns whether the bell rang within the time for which a thread may spin.
  [[nodiscard]] bool spin(std::uint32_t seen) const;
  void sleep(std::uint32_t seen);

 private:
  static void ring_each(BellSet bells);

  std::atomic<std::uint32_t> rings_ = 0;
  std::atomic<std::uint32_t> sleepers_ = 0;
};

/// The bells to ring when something next changes.
class Watchers {
 public:
  void add(const Bell& bell) {
    if (const BellSet bit = bell.bit(); (bells_.load() & bit) == 0) bells_ |= bit;
  }
  [[nodiscard]] bool empty() const { return bells_.load() == 0; }
  [[nodiscard]] BellSet take() { return empty() ? 0 : bells_.exchange(0); }

 private:
  std::atomic<BellSet> bells_ = 0;
};

}  // namespace octad::detail
