#include "device/setups.hpp"

#include <doctest/doctest.h>

#include <array>
#include <octad/detail/device/program.hpp>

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
  sizes.first_shared_arena_bytes = 8 * detail::KiB;
  sizes.max_shared_arena_bytes = 64 * detail::KiB;
}

void for_each_device_setup(const std::function<void(Setup&)>& check, Backend device) {
  for (std::uint64_t seed = first_seed(); seed < first_seed() + 4; ++seed) {
    CAPTURE(seed);
#ifdef OCTAD_SIMULATED
    simulator::restart({.seed = seed, .devices = seed % 4 == 1 ? 2 : 1, .device_bytes = 1024 * detail::MiB});
#endif
    std::mt19937_64 random(seed);
    Runtime runtime(
        {.workers = std::array{1U, 3U, 8U, 2U}.at(seed % 4), .streams = 1 + static_cast<unsigned>(random() % 3)});
    if (seed % 4 != 3) shrink_for_devices(runtime);
    for_each_option_set(runtime, device, random, check);
  }
}

void for_each_full_device(const std::function<void(Setup&, std::size_t)>& check, Backend device) {
#ifdef OCTAD_SIMULATED
  simulator::restart({.seed = first_seed(), .device_bytes = 2048 * detail::MiB});
  constexpr std::size_t items_per_thread = 3;
#else
  constexpr std::size_t items_per_thread = 16;
#endif
  for (const auto& [grouping, fills_arena] :
       {std::pair(Grouping::hash, false), std::pair(Grouping::hash, true), std::pair(Grouping::sort, true)}) {
    CAPTURE(grouping);
    CAPTURE(fills_arena);
    Runtime runtime({.streams = fills_arena ? 2U : 1U});
    const detail::Device& first = engine_of(runtime).devices(device).devices().front()->device();
    const std::size_t threads = std::size_t{detail::full_grid_blocks(first)} * detail::block_threads;
    detail::Tuning& tuning = engine_of(runtime).tuning();
    tuning.device_launch_time = std::chrono::hours(1);
    tuning.device_arena_bytes = std::bit_ceil((fills_arena ? 16 : 256) * threads);
    if (fills_arena) tuning.max_shared_arena_bytes = tuning.device_arena_bytes;
    Setup setup{runtime, {.grouping = grouping, .sorted = true, .backend = device}, std::mt19937_64(first_seed())};
    check(setup, items_per_thread * threads);
  }
}

}  // namespace octad::test
