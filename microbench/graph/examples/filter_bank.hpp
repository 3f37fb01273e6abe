// Splits a signal into frequency bands, downsamples each band and upsamples it again, and adds the bands together.
#pragma once

#include <octad/stream.hpp>

namespace octad::examples {

// clang-format off
// The number of taps must be even. The body keeps two sums, since with one each addition would wait for the last.
OCTAD_FILTER(Fir,
  typedef float In;
  typedef float Out;
  OCTAD_PARAMETERS(ulong taps; OCTAD_ARRAY(float) weights;)
  OCTAD_SIDE_DATA(weights)
  OCTAD_RATES(.pop = 1, .peek = this->taps, .push = 1)

  OCTAD_WORK() {
    float even = 0;
    float odd = 0;
    for (ulong tap = 0; tap < this->taps; tap += 2) {
      even += peek(tap) * this->weights[tap];
      odd += peek(tap + 1) * this->weights[tap + 1];
    }
    push(even + odd);
  }
);

OCTAD_FILTER(Downsample,
  typedef float In;
  typedef float Out;
  OCTAD_PARAMETERS(ulong factor;)
  OCTAD_RATES(.pop = this->factor, .push = 1)

  OCTAD_WORK() { push(pop()); }
);

OCTAD_FILTER(Upsample,
  typedef float In;
  typedef float Out;
  OCTAD_PARAMETERS(ulong factor;)
  OCTAD_RATES(.pop = 1, .push = this->factor)

  OCTAD_WORK() {
    float item = pop();
    for (ulong left = this->factor; left != 0; --left, item = 0) push(item);
  }
);

OCTAD_FILTER(Add,
  typedef float In;
  typedef float Out;
  OCTAD_PARAMETERS(ulong terms;)
  OCTAD_RATES(.pop = this->terms, .push = 1)

  OCTAD_WORK() {
    float sum = 0;
    for (ulong term = 0; term < this->terms; ++term) sum += pop();
    push(sum);
  }
);
// clang-format on

struct Band {
  std::vector<float> analysis;
  std::vector<float> synthesis;
};

inline stream::Graph<float> filter_bank(const std::vector<Band>& bands) {
  using namespace stream;
  std::vector<Graph<float>> branches;
  branches.reserve(bands.size());
  for (const auto& [analysis, synthesis] : bands) {
    branches.push_back(pipeline(Fir{analysis.size(), analysis}, Downsample{bands.size()}, Upsample{bands.size()},
                                Fir{synthesis.size(), synthesis}));
  }
  return pipeline(split_join(duplicate, round_robin(), branches), Add{bands.size()});
}

}  // namespace octad::examples
