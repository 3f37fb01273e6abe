#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstdint>
#include <span>

#include "support/arithmetic.hpp"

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
  friend class SharedSketch;

  static constexpr std::size_t registers = 1024;
  // Below this rank, skipping hashes would be a mispredicted branch.
  static constexpr unsigned rarely_passed_rank = 5;

  std::array<std::uint8_t, registers> ranks_{};
  std::uint64_t useless_bits_ = 0;
};

/// A sketch that many threads merge theirs into. Its registers soon settle, and then are only read.
class SharedSketch {
 public:
  void merge(const DistinctSketch& other) {
    for (std::size_t i = 0; i < ranks_.size(); ++i) raise_to(ranks_[i], other.ranks_[i]);
  }

  [[nodiscard]] DistinctSketch load() const {
    DistinctSketch copy;
    for (std::size_t i = 0; i < ranks_.size(); ++i) copy.ranks_[i] = ranks_[i].load(std::memory_order_relaxed);
    const unsigned lowest = std::ranges::min(copy.ranks_);
    if (lowest >= DistinctSketch::rarely_passed_rank)
      copy.useless_bits_ = ((std::uint64_t{1} << lowest) - 1) * DistinctSketch::registers;
    return copy;
  }

 private:
  std::array<std::atomic<std::uint8_t>, DistinctSketch::registers> ranks_{};
};

}  // namespace octad::detail
