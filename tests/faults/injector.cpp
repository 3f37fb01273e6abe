#include "faults/injector.hpp"

#include <atomic>
#include <chrono>
#include <thread>

namespace octad::test {
namespace {

// These atomics are relaxed, or they would order the threads and hide races from ThreadSanitizer.
constexpr auto relaxed = std::memory_order_relaxed;
constexpr int no_site = -1;

std::atomic<int> armed_site = no_site;
std::atomic<int> armed_error = 0;
std::atomic<std::uint64_t> first_failure = 0;
std::atomic<bool> failure_lasts = false;
std::atomic<std::uint64_t> calls_seen = 0;
thread_local int sparing = 0;

std::atomic<unsigned> yield_rarity = 0;
std::atomic<std::uint64_t> yield_draws = 0;

}  // namespace

Injection::Injection(Fault fault, std::uint64_t passed) {
  armed_error = fault.error;
  first_failure = passed;
  failure_lasts = fault.lasts;
  calls_seen = 0;
  armed_site = static_cast<int>(fault.site);
}

Injection::~Injection() { armed_site = no_site; }

std::uint64_t Injection::calls() { return calls_seen; }

Spared::Spared() { ++sparing; }

Spared::~Spared() { --sparing; }

int injected_error(Site site) {
  if (armed_site.load(relaxed) != static_cast<int>(site) || sparing != 0) return 0;
  const std::uint64_t call = calls_seen.fetch_add(1, relaxed);
  const std::uint64_t first = first_failure.load(relaxed);
  return call == first || (call > first && failure_lasts.load(relaxed)) ? armed_error.load(relaxed) : 0;
}

Jitter::Jitter(std::uint64_t seed, unsigned rarity) {
  yield_draws = seed;
  yield_rarity = rarity;
}

Jitter::~Jitter() { yield_rarity = 0; }

void maybe_yield() {
  const unsigned rarity = yield_rarity.load(relaxed);
  if (rarity == 0) return;
  const std::uint64_t step = yield_draws.fetch_add(1, relaxed) * 0x9E3779B97F4A7C15;
  const std::uint64_t draw = (step ^ step >> 32) * 0x9E3779B97F4A7C15 >> 32;
  if (draw % rarity != 0) return;
  // With CPUs to spare, a yield holds nobody up.
  draw / rarity % 8 == 0 ? std::this_thread::sleep_for(std::chrono::microseconds(20)) : std::this_thread::yield();
}

}  // namespace octad::test
