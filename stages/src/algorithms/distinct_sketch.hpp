#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

namespace octad::detail {

/// Counts distinct hashes to within a few percent (HyperLogLog; Flajolet et al., 2007).
class DistinctSketch {
 public:
  void add(std::span<const std::uint64_t> hashes) {
    const std::uint64_t useless = useless_bits_;
    for (const std::uint64_t hash : hashes) {
      if ((hash & useless) != 0) continue;
      const auto rank = static_cast<std::uint8_t>(std::countr_zero(hash / registers | std::uint64_t{1} << 62) + 1);
      std::uint8_t& highest = ranks_[hash % registers];
      highest = static_cast<std::uint8_t>(std::max<unsigned>(highest, rank));  // On a copy, it takes no branch.
    }
  }

  void merge(const DistinctSketch& other) {
    for (std::size_t i = 0; i < registers; ++i) ranks_[i] = std::max(ranks_[i], other.ranks_[i]);
    const unsigned lowest = std::ranges::min(ranks_);
    useless_bits_ = lowest >= rarely_passed_rank ? ((std::uint64_t{1} << lowest) - 1) * registers : 0;
  }

  /// A hash with one of these bits can raise no register, and need not be added.
  [[nodiscard]] std::uint64_t useless_bits() const { return useless_bits_; }

  [[nodiscard]] std::size_t estimate() const {
    constexpr double count = registers;
    constexpr double bias = 0.7213 / (1 + 1.079 / count);
    double sum = 0;
    for (const std::uint8_t rank : ranks_) sum += 1 / static_cast<double>(std::uint64_t{1} << rank);
    const double harmonic = bias * count * count / sum;
    const auto empty = static_cast<double>(std::ranges::count(ranks_, 0));
    return static_cast<std::size_t>(
        std::ceil(harmonic < 2.5 * count && empty > 0 ? count * std::log(count / empty) : harmonic));
  }

 private:
  static constexpr std::size_t registers = 1024;
  // Below this rank, skipping hashes would be a mispredicted branch.
  static constexpr unsigned rarely_passed_rank = 5;

  std::array<std::uint8_t, registers> ranks_{};
  std::uint64_t useless_bits_ = 0;
};

}  // namespace octad::detail
