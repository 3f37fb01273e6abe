#pragma once

#include <cstdint>
#include <functional>
#include <octad/octad.hpp>
#include <random>
#include <string>

namespace octad::test {

/// The seed that $OCTAD_TEST_SEED chooses.
std::uint64_t first_seed();

/// Whether to try the setup that has this seed. $OCTAD_TEST_PERCENT may leave some out, for builds that run slowly.
bool is_sampled(std::uint64_t seed);

/// Shrinks the runtime's buffers, so that a few thousand records reach every path: full tables, several waves, long
/// merges.
void shrink(Runtime& runtime);

/// One way to run a job, and a source of input that differs from one to the next.
struct Setup {
  Runtime& runtime;
  RunOptions options;
  std::mt19937_64 random;

  std::size_t below(std::size_t limit) { return random() % limit; }
  /// Draws a number below `limit`, small ones far more often than large ones.
  std::size_t skewed(std::size_t limit) { return below(1 + below(1 + below(limit))); }
  /// Draws a size: none, a few, or up to `most`.
  std::size_t input_size(std::size_t most);
};

/// Calls `check` for 1 to 64 workers × the groupings × ordinary, tiny, strict and spilling staging × sorted or not,
/// each with a seed and a number of partitions of its own. $OCTAD_TEST_SEED changes all the seeds.
void for_each_setup(const std::function<void(Setup&)>& check);

/// Calls `check` for 1 to 64 workers, with ordinary and with tiny buffers.
void for_each_runtime(const std::function<void(Setup&)>& check);

/// Returns a string that depends on `id` alone. Lengths lie on both sides of what is stored in place, prefixes are
/// shared, and bytes include zero and those above 127.
std::string string_for(std::size_t id);

}  // namespace octad::test
