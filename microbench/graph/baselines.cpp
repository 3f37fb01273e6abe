#include "graph/baselines.hpp"

#include <algorithm>

namespace octad::microbench::baseline {
namespace {

// The larger item is found by exclusive or. With std::max, GCC emits a branch, and the sort takes nearly three times as
// long.
void compare_exchange(int* low, int* high, std::size_t count) {
  for (std::size_t at = 0; at < count; ++at) {
    const int a = low[at];
    const int b = high[at];
    low[at] = std::min(a, b);
    high[at] = a ^ b ^ std::min(a, b);
  }
}

template <std::size_t side>
void multiply(const float* __restrict left, const float* __restrict right, float* __restrict product) {
  for (std::size_t row = 0; row < side; ++row) {
    for (std::size_t column = 0; column < side; ++column) {
      float sum = 0;
      for (std::size_t k = 0; k < side; ++k) sum += left[row * side + k] * right[k * side + column];
      product[row * side + column] = sum;
    }
  }
}

void fir(const std::array<float, taps>& weights, const float* __restrict input, float* __restrict output,
         std::size_t count) {
  std::fill_n(output, count, 0.0F);
  for (std::size_t tap = 0; tap < taps; ++tap) {
    for (std::size_t at = 0; at < count; ++at) output[at] += weights[tap] * input[at + tap];
  }
}

}  // namespace

void bitonic_sort(std::span<const int> input, std::span<int> output) {
  for (std::size_t start = 0; start < output.size(); start += sorted_keys) {
    int* const keys = &output[start];
    std::copy_n(&input[start], sorted_keys, keys);
    for (std::size_t run = 2; run <= sorted_keys; run *= 2) {
      for (std::size_t gap = run / 2; gap != 0; gap /= 2) {
        for (std::size_t at = 0; at < sorted_keys; at += 2 * gap) {
          const bool ascending = (at & run) == 0;
          compare_exchange(keys + at + (ascending ? 0 : gap), keys + at + (ascending ? gap : 0), gap);
        }
      }
    }
  }
}

void dct(const std::array<float, 64>& basis, std::span<const float> input, std::span<float> output) {
  std::array<float, 64> transposed{};
  for (std::size_t at = 0; at < 64; ++at) transposed[at] = basis[at % 8 * 8 + at / 8];
  std::array<float, 64> rows{};
  for (std::size_t start = 0; start < output.size(); start += 64) {
    multiply<8>(&input[start], transposed.data(), rows.data());
    multiply<8>(basis.data(), rows.data(), &output[start]);
  }
}

void fft(const std::array<std::complex<float>, fft_points / 2>& twiddles, std::span<const float> input,
         std::span<float> output) {
  std::array<std::size_t, fft_points> reversed{};
  for (std::size_t at = 1; at < fft_points; ++at) reversed[at] = reversed[at / 2] / 2 + at % 2 * (fft_points / 2);
  for (std::size_t start = 0; start < output.size(); start += 2 * fft_points) {
    float* const points = &output[start];
    for (std::size_t at = 0; at < fft_points; ++at) std::copy_n(&input[start + 2 * reversed[at]], 2, points + 2 * at);
    for (std::size_t half = 1; half < fft_points; half *= 2) {
      for (std::size_t k = 0; k < half; ++k) {
        const std::complex<float> twiddle = twiddles[k * (fft_points / 2 / half)];
        for (std::size_t at = k; at < fft_points; at += 2 * half) {
          float* const even = points + 2 * at;
          float* const odd = even + 2 * half;
          const float real = odd[0] * twiddle.real() - odd[1] * twiddle.imag();
          const float imaginary = odd[0] * twiddle.imag() + odd[1] * twiddle.real();
          const float even_real = even[0];
          const float even_imaginary = even[1];
          even[0] = even_real + real;
          even[1] = even_imaginary + imaginary;
          odd[0] = even_real - real;
          odd[1] = even_imaginary - imaginary;
        }
      }
    }
  }
}

void matrix_product(std::span<const float> input, std::span<float> output) {
  constexpr std::size_t entries = matrix_side * matrix_side;
  for (std::size_t start = 0; start < output.size(); start += entries)
    multiply<matrix_side>(&input[2 * start], &input[2 * start + entries], &output[start]);
}

// The signal is processed a block at a time, so that the intermediate results stay in L1.
void filter_bank(const Weights& analysis, const Weights& synthesis, std::span<const float> input,
                 std::span<float> output) {
  constexpr std::size_t block = 1024;
  std::array<float, block + taps> band{};
  std::array<float, block> rebuilt{};
  for (std::size_t start = 0; start < output.size(); start += block) {
    const std::size_t count = std::min(block, output.size() - start);
    std::fill_n(&output[start], count, 0.0F);
    for (std::size_t number = 0; number < bands; ++number) {
      fir(analysis[number], &input[start], band.data(), count + taps - 1);
      for (std::size_t at = 0; at < count + taps - 1; ++at) band[at] = at % bands == 0 ? band[at] : 0;
      fir(synthesis[number], band.data(), rebuilt.data(), count);
      for (std::size_t at = 0; at < count; ++at) output[start + at] += rebuilt[at];
    }
  }
}

}  // namespace octad::microbench::baseline
