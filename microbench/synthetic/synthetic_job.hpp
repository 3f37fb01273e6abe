#pragma once

#include <cstdint>
#include <octad/portable.hpp>
#include <span>

namespace octad::microbench {

// The Cell paper's micro-benchmark: sums payloads by key, with some computation in map and in reduce.
// clang-format off
OCTAD_PORTABLE_JOB(PortableSyntheticJob,
  // Sixteen bytes of input. It stands for `pairs` pairs, whose keys are those of neighbouring groups.
  typedef struct {
    ulong first_group;
    uint pairs;
    uint payload;
  } Item;
  typedef OCTAD_PAIR(ulong, ulong) Key;
  typedef ulong Value;

  OCTAD_PARAMETERS(
    ulong groups;
    ulong map_rounds;
    ulong multiplier;
    uint pair_mask;  // 0 leaves only the reading and the computing.
  )

  // A chain of dependent steps. With an odd multiplier it ends odd, and so returns 0; but no compiler can know that.
  OCTAD_FUNCTION ulong compute(ulong seed, ulong rounds, ulong factor) {
    ulong state = seed | 1;
    for (ulong round = 0; round < rounds; ++round) state = (state ^ (state >> 32 << 1)) * factor;
    return state == 0 ? 1 : 0;
  }

  OCTAD_MAP(Item record) {
    const ulong pairs = (record.pairs & this->pair_mask) + compute(record.payload, this->map_rounds, this->multiplier);
    for (ulong pair = 0, group = record.first_group; pair < pairs; ++pair) {
      const Key key = {group * this->multiplier, group};
      emit(key, record.payload);
      if (++group == this->groups) group = 0;
    }
  }

  OCTAD_COMBINE(Value a, Value b) { return a + b; }
);
// clang-format on

struct SyntheticJob : PortableSyntheticJob {
  SyntheticJob() : PortableSyntheticJob{{}, 0, 0, 0x9E3779B97F4A7C15, ~0U} {}

  [[nodiscard]] Value reduce(const Key& /*key*/, std::span<const Value> total) const {
    return total[0] + compute(total[0], reduce_rounds, multiplier);
  }

  std::uint64_t reduce_rounds = 0;
};

using Record = SyntheticJob::Item;

}  // namespace octad::microbench
