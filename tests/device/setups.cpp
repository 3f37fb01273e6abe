#include "device/setups.hpp"

#include <doctest/doctest.h>

#include <array>

#include "runtime/engine.hpp"

#ifdef OCTAD_SIMULATED
#include <simulator.hpp>
#endif

namespace octad::test {
namespace {

void for_each_option_set(Runtime& runtime, Backend device, std::mt19937_64& random,
                         const std::function<void(Setup&)>& check) {
  constexpr std::array<std::size_t, 4> partition_counts{0, 0, 1, 7};
  for (const Backend backend : {device, Backend::all}) {
    for (const Grouping grouping : {Grouping::automatic, Grouping::hash, Grouping::sort}) {
      for (const bool sorted : {false, true}) {
        const std::uint64_t seed = random();
        Setup setup{runtime, {.grouping = grouping, .sorted = sorted, .backend = backend}, std::mt19937_64(seed)};
        setup.options.partitions = partition_counts.at(setup.below(partition_counts.size()));
        CAPTURE(backend);
        CAPTURE(grouping);
        CAPTURE(sorted);
        CAPTURE(setup.options.partitions);
        if (is_sampled(seed)) check(setup);
      }
    }
  }
}

}  // namespace

void shrink_for_devices(Runtime& runtime) {
  shrink(runtime);
  detail::Tuning& sizes = engine_of(runtime).tuning();
  sizes.device_batch_bytes = 8 * detail::KiB;
  sizes.device_arena_bytes = 32 * detail::KiB;
}

void for_each_device_setup(const std::function<void(Setup&)>& check, Backend device) {
  for (std::uint64_t seed = first_seed(); seed < first_seed() + 4; ++seed) {
    CAPTURE(seed);
#ifdef OCTAD_SIMULATED
    simulator::restart({.seed = seed, .devices = seed % 4 == 1 ? 2 : 1, .device_bytes = 64 * detail::MiB});
#endif
    std::mt19937_64 random(seed);
    Runtime runtime(
        {.workers = std::array{1U, 3U, 8U, 2U}.at(seed % 4), .streams = 1 + static_cast<unsigned>(random() % 3)});
    if (seed % 4 != 3) shrink_for_devices(runtime);
    for_each_option_set(runtime, device, random, check);
  }
}

}  // namespace octad::test
