#pragma once

#include <cstdint>
#include <span>
#include <utility>

namespace octad::microbench {

/// Sixteen bytes of input. It stands for `pairs` pairs, whose keys are those of neighbouring groups.
struct Record {
  std::uint64_t first_group;
  std::uint32_t pairs;
  std::uint32_t payload;
};

/// The Cell paper's micro-benchmark: sums payloads by key, with some computation in map and in reduce.
struct SyntheticJob {
  using Key = std::pair<std::uint64_t, std::uint64_t>;
  using Value = std::uint64_t;

  /// A chain of dependent steps. With an odd multiplier it ends odd, and so returns 0; but no compiler can know that.
  [[nodiscard]] std::uint64_t compute(std::uint64_t seed, std::uint64_t rounds) const {
    std::uint64_t state = seed | 1;
    for (std::uint64_t round = 0; round < rounds; ++round) state = (state ^ (state >> 32 << 1)) * multiplier;
    return state == 0 ? 1 : 0;
  }

  void map(const Record& record, auto& emit) const {
    const std::uint64_t pairs = (record.pairs & pair_mask) + compute(record.payload, map_rounds);
    for (std::uint64_t pair = 0, group = record.first_group; pair < pairs; ++pair) {
      emit({group * multiplier, group}, record.payload);
      if (++group == groups) group = 0;
    }
  }
  static Value combine(Value a, Value b) { return a + b; }
  [[nodiscard]] Value reduce(const Key& /*key*/, std::span<const Value> total) const {
    return total[0] + compute(total[0], reduce_rounds);
  }

  std::uint64_t groups = 0;
  std::uint64_t map_rounds = 0;
  std::uint64_t reduce_rounds = 0;
  std::uint64_t multiplier = 0x9E3779B97F4A7C15;
  std::uint32_t pair_mask = ~0U;  ///< 0 leaves only the reading and the computing.
};

}  // namespace octad::microbench
