#include "support/setups.hpp"

#include <doctest/doctest.h>

#include <array>
#include <cstdlib>

#include "runtime/engine.hpp"

namespace octad::test {
namespace {

using detail::KiB;

constexpr std::array worker_counts{1U, 2U, 3U, 8U, 64U};

enum class Staging { ordinary, tiny, strict, spilling };

void for_each_staging(std::initializer_list<Staging> stagings, const std::function<void(Runtime&, Staging)>& check) {
  for (const unsigned workers : worker_counts) {
    for (const Staging staging : stagings) {
      CAPTURE(workers);
      CAPTURE(staging);
      Runtime runtime({.workers = workers, .local_store = staging == Staging::strict ? 64 * KiB : 0});
      if (staging == Staging::tiny || staging == Staging::spilling) shrink(runtime);
      check(runtime, staging);
    }
  }
}

}  // namespace

std::uint64_t first_seed() {
  const char* const chosen = std::getenv("OCTAD_TEST_SEED");  // NOLINT(concurrency-mt-unsafe)
  return chosen != nullptr ? std::stoull(chosen) * 1'000'000 : 0;
}

bool is_sampled(std::uint64_t seed) {
  const char* const percent = std::getenv("OCTAD_TEST_PERCENT");  // NOLINT(concurrency-mt-unsafe)
  // A step of 37 spreads the sample evenly over consecutive seeds.
  return percent == nullptr || seed % 100 * 37 % 100 < std::stoull(percent);
}

void shrink(Runtime& runtime) {
  detail::Tuning& sizes = engine_of(runtime).tuning();
  sizes.read_bytes = 1 * KiB;
  sizes.table_bytes = 8 * KiB;
  sizes.skewed_table_bytes = 1 * KiB;
  sizes.block_bytes = 8 * KiB;
  sizes.bucket_bytes = 8 * KiB;
  sizes.run_bytes = 2 * KiB;
  sizes.fold_bytes = 32 * KiB;
  sizes.worker_bytes = 16 * KiB;
}

std::size_t Setup::input_size(std::size_t most) {
  const std::size_t kind = below(10);
  if (kind == 0) return below(3);
  return kind == 1 ? below(100) : most / 4 + below(most - most / 4);
}

void for_each_setup(const std::function<void(Setup&)>& check) {
  constexpr std::array<std::size_t, 6> partition_counts{0, 0, 0, 1, 7, 256};
  std::uint64_t seed = first_seed();
  for_each_staging({Staging::ordinary, Staging::tiny, Staging::strict, Staging::spilling},
                   [&](Runtime& runtime, Staging staging) {
                     for (const Grouping grouping : {Grouping::automatic, Grouping::hash, Grouping::sort}) {
                       for (const bool sorted : {false, true}) {
                         Setup setup{runtime, {.grouping = grouping, .sorted = sorted}, std::mt19937_64(++seed)};
                         setup.options.partitions = partition_counts.at(setup.below(partition_counts.size()));
                         if (staging == Staging::spilling) setup.options.memory = (128 + setup.below(512)) * KiB;
                         CAPTURE(setup.options.memory);
                         CAPTURE(grouping);
                         CAPTURE(sorted);
                         CAPTURE(seed);
                         CAPTURE(setup.options.partitions);
                         if (is_sampled(seed)) check(setup);
                       }
                     }
                   });
}

void for_each_runtime(const std::function<void(Setup&)>& check) {
  std::uint64_t seed = first_seed();
  for_each_staging({Staging::ordinary, Staging::tiny}, [&](Runtime& runtime, Staging /*staging*/) {
    Setup setup{runtime, {}, std::mt19937_64(++seed)};
    CAPTURE(seed);
    check(setup);
  });
}

std::string string_for(std::size_t id) {
  constexpr std::array<std::size_t, 8> prefix_sizes{0, 0, 3, 7, 12, 14, 21, 90};
  std::string text(prefix_sizes.at(id % prefix_sizes.size()), 'p');
  for (std::size_t rest = id / prefix_sizes.size(); rest != 0; rest /= 4)
    text += std::string_view("\0a\x80\xFF", 4)[rest % 4];
  return text;
}

}  // namespace octad::test
