// The Fourier transform of each run of `points` complex numbers, which come as a real and then an imaginary part.
#pragma once

#include <complex>
#include <numbers>
#include <octad/stream.hpp>

namespace octad::examples {

// clang-format off
OCTAD_FILTER(Butterfly,
  typedef float In;
  typedef float Out;
  OCTAD_PARAMETERS(float real; float imaginary;)
  OCTAD_RATES(.pop = 4, .push = 4)

  OCTAD_WORK() {
    const float even_real = pop();
    const float even_imaginary = pop();
    const float odd_real = peek(0) * this->real - peek(1) * this->imaginary;
    const float odd_imaginary = peek(0) * this->imaginary + peek(1) * this->real;
    push(even_real + odd_real);
    push(even_imaginary + odd_imaginary);
    push(even_real - odd_real);
    push(even_imaginary - odd_imaginary);
  }
);
// clang-format on

inline std::complex<double> root_of_unity(std::size_t power, std::size_t points) {
  return std::polar(1.0, -2 * std::numbers::pi * double(power) / double(points));
}

/// `points` must be a power of two.
inline stream::Graph<float> fft(std::size_t points) {
  using namespace stream;
  if (points == 1) return identity<float>();
  std::vector<Graph<float>> butterflies;
  for (std::size_t k = 0; k < points / 2; ++k) {
    const std::complex<float> twiddle(root_of_unity(k, points));
    butterflies.emplace_back(Butterfly{twiddle.real(), twiddle.imag()});
  }
  const Graph<float> half = fft(points / 2);
  return pipeline(split_join(round_robin(2), round_robin(points), half, half),
                  split_join(round_robin(2), round_robin(2), butterflies));
}

}  // namespace octad::examples
