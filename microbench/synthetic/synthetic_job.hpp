#pragma once

#include <cstdint>
#include <octad/portable.hpp>
#include <span>

namespace octad::microbench {

// The Cell paper's micro-benchmark: sums payloads by key, with some computation in map and in reduce.
// clang-format off
OCTAD_PORTABLE_JOB(PortableSyntheticJob,
  // An input record of 16 bytes. Map turns it into `pairs` pairs, whose keys are those of consecutive groups.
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
    uint pair_mask;  // With a mask of 0, map reads and computes but emits nothing.
  )

  // Burns cycles in a chain of dependent multiplications. With an odd multiplier the state stays odd, so the result is
  // always 0, but the compiler cannot know that.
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
