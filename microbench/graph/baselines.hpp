// The examples' algorithms as plain serial loops. Their sizes are constants, as a user would write them.
#pragma once

#include <array>
#include <complex>
#include <span>

namespace octad::microbench::baseline {

inline constexpr std::size_t sorted_keys = 32;
inline constexpr std::size_t fft_points = 64;
inline constexpr std::size_t matrix_side = 16;
inline constexpr std::size_t bands = 8;
inline constexpr std::size_t taps = 32;

using Weights = std::array<std::array<float, taps>, bands>;

void bitonic_sort(std::span<const int> input, std::span<int> output);
void dct(const std::array<float, 64>& basis, std::span<const float> input, std::span<float> output);
void fft(const std::array<std::complex<float>, fft_points / 2>& twiddles, std::span<const float> input,
         std::span<float> output);
void matrix_product(std::span<const float> input, std::span<float> output);
void filter_bank(const Weights& analysis, const Weights& synthesis, std::span<const float> input,
                 std::span<float> output);

}  // namespace octad::microbench::baseline
