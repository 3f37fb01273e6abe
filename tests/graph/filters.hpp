// Filters for tests. In each, every item of the window affects the output, so a misplaced item shows.
#pragma once

#include <octad/stream.hpp>

namespace octad::test {

// NOLINTBEGIN(modernize-avoid-c-arrays): it is C.
// clang-format off
OCTAD_FILTER(Mix,
  typedef uint In;
  typedef uint Out;
  OCTAD_PARAMETERS(uchar pops; OCTAD_ARRAY(uint) salts; ushort peeks; OCTAD_ARRAY(uchar) shifts; int pushes;)
  OCTAD_SIDE_DATA(shifts, salts)
  OCTAD_RATES(.pop = this->pops, .peek = this->peeks, .push = this->pushes)

  OCTAD_FUNCTION uint stir(uint local, uint item) { return local * 31U + item; }
  OCTAD_WORK() {
    uint hash = stir(7, pop());
    for (int at = 0; at + 1 < this->peeks; ++at) hash = stir(hash, peek(at));
    for (uint at = 0; at < (uint)this->pushes; ++at) push((hash ^ this->salts[at]) + (hash >> this->shifts[0]));
  }
);

// Narrow tests two hazards of the generated kernel: its `stir` has the same name as Mix's, and its `switch` covers
// every value, which PoCL 3 can miscompile.
OCTAD_FILTER(Narrow,
  typedef uint In;
  typedef uchar Out;
  OCTAD_RATES(.pop = 1, .push = 2)

  OCTAD_FUNCTION uchar stir(uint item) { return (uchar)(item % 251); }
  OCTAD_WORK() {
    const uint item = pop();
    push(stir(item));
    switch (item & 3) {
      case 0: push(stir(item / 3)); break;
      case 1: push(stir(item * item)); break;
      case 2: push(stir(item >> 9)); break;
      default: push(stir(~item));
    }
  }
);

OCTAD_FILTER(Widen,
  typedef uchar In;
  typedef double Out;
  typedef struct { double scale[2]; } Scales;
  OCTAD_PARAMETERS(Scales scales;)
  OCTAD_RATES(.pop = 2, .peek = 3, .push = 1)

  OCTAD_WORK() { push(peek(0) * this->scales.scale[0] + sqrt((double)peek(1)) * this->scales.scale[1] + peek(2)); }
);

OCTAD_FILTER(Round,
  typedef double In;
  typedef uint Out;
  OCTAD_RATES(.pop = 1, .push = 1)

  OCTAD_WORK() { push((uint)floor(pop() * 1000)); }
);

OCTAD_FILTER(Remember,
  typedef uint In;
  typedef uint Out;
  OCTAD_PARAMETERS(int pops; int peeks; int pushes;)
  OCTAD_RATES(.pop = this->pops, .peek = this->peeks, .push = this->pushes)
  OCTAD_STATE(uint hash = 5; uint firings;)

  OCTAD_WORK() {
    for (int at = 0; at < this->peeks; ++at) state.hash = state.hash * 33U + peek(at);
    for (int at = 0; at < this->pushes; ++at) push(state.hash += ++state.firings);
  }
);
// clang-format on
// NOLINTEND(modernize-avoid-c-arrays)

inline stream::Graph<std::uint32_t> mixer(int pop, int peek, int push) {
  const std::vector<std::uint32_t> salts(static_cast<std::size_t>(push), 1);
  const std::vector<std::uint8_t> shifts{3};
  return Mix{static_cast<std::uint8_t>(pop), salts, static_cast<std::uint16_t>(peek), shifts, push};
}

}  // namespace octad::test
