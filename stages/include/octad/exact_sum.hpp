// A sum of doubles that does not depend on their order.
//
//     octad::ExactSum sum(1e100);
//     sum += 1.0;
//     sum += -1e100;
//     sum.value();  // 1.0
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <octad/detail/host_device.hpp>

namespace octad {

/// A sum of doubles with no rounding until `value()`, so that it is the same in any order. It is a `Value`.
class ExactSum {
 public:
  ExactSum() = default;
  OCTAD_FN explicit ExactSum(double term) { *this += term; }

  OCTAD_FN ExactSum& operator+=(double term);
  OCTAD_FN ExactSum& operator+=(const ExactSum& other);
  OCTAD_FN friend ExactSum operator+(ExactSum a, const ExactSum& b) { return a += b; }

  /// The nearest double, ties to even. Infinities and NaNs among the terms give what adding them would.
  [[nodiscard]] double value() const;

 private:
  // One two's-complement integer in units of the least double, 2^-1074. Doubles span 2098 bits, which leaves room
  // for 2^77 terms.
  std::array<std::uint64_t, 34> limbs_{};
  double non_finite_ = 0;
};

OCTAD_FN inline ExactSum& ExactSum::operator+=(const ExactSum& other) {
  __uint128_t carry = 0;
  for (std::size_t i = 0; i < limbs_.size(); ++i) {
    carry += __uint128_t{limbs_[i]} + other.limbs_[i];
    limbs_[i] = static_cast<std::uint64_t>(carry);
    carry >>= 64;
  }
  non_finite_ += other.non_finite_;
  return *this;
}

OCTAD_FN inline ExactSum& ExactSum::operator+=(double term) {
  constexpr std::uint64_t hidden_bit = std::uint64_t{1} << 52;
  const auto bits = std::bit_cast<std::uint64_t>(term);
  const std::size_t exponent = bits >> 52 & 0x7FF;
  if (exponent == 0x7FF) [[unlikely]] {
    non_finite_ += term;
    return *this;
  }
  const std::uint64_t significand = (bits & (hidden_bit - 1)) | (exponent != 0 ? hidden_bit : 0);
  const std::size_t shift = exponent != 0 ? exponent - 1 : 0;
  const std::int64_t sign = std::bit_cast<std::int64_t>(bits) >> 63;
  const std::int64_t signed_significand = (static_cast<std::int64_t>(significand) ^ sign) - sign;

  // The carry is signed, so it dies out after two limbs unless the whole sum changes sign.
  __int128_t carry = signed_significand * (__int128_t{1} << (shift % 64));
  for (std::size_t limb = shift / 64; limb < limbs_.size() && (limb < shift / 64 + 2 || carry != 0); ++limb) {
    carry += limbs_[limb];
    limbs_[limb] = static_cast<std::uint64_t>(carry);
    carry >>= 64;
  }
  return *this;
}

}  // namespace octad
