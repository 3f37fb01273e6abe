#pragma once

#include <cstddef>
#include <cstdint>
#include <octad/detail/bytes.hpp>
#include <octad/detail/function_ref.hpp>

#include "records/chain.hpp"
#include "support/arithmetic.hpp"

namespace octad::detail {

/// Spreads a hash's highest bits over the numbers below `limit`.
inline std::size_t scale_to(std::size_t limit, std::uint64_t hash) {
  return static_cast<std::size_t>(static_cast<__uint128_t>(hash) * limit >> 64);
}

/// A pseudo-random number that depends on `draw` alone, so that runs can be repeated.
inline std::size_t random_below(std::size_t limit, std::uint64_t draw) {
  return scale_to(limit, hash_word(draw, 0x2545F4914F6CDD1D));
}

/// Where sample `index` of `samples` is taken among `count` records: at random within its own stratum.
inline std::size_t sample_position(std::size_t count, std::size_t samples, std::size_t index) {
  const std::size_t first = share_start(count, samples, index);
  return first + random_below(share_start(count, samples, index + 1) - first, index);
}

/// Calls `visit` with `draws` records that are spread over the slices. If they hold fewer, some are drawn again.
void for_each_drawn(const Slices& slices, std::size_t record_size, std::size_t draws,
                    FunctionRef<void(const std::byte*)> visit);

}  // namespace octad::detail
