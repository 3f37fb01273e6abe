#pragma once

#include <array>
#include <cstdint>
#include <octad/detail/bytes.hpp>
#include <octad/padded_view.hpp>
#include <string_view>

namespace octad::detail {

/// How a string key is stored: up to 15 bytes in place, where they hash and compare as two words; else a pointer.
class Text {
 public:
  static constexpr std::size_t in_place = 15;

  // This, the hash and == are inlined by force: in a large file, g++ has used up its allowance for inlining before it
  // comes to them.
  [[gnu::always_inline]] OCTAD_FN explicit Text(std::string_view text) {
    const std::size_t size = text.size();
    if (size < 8) {
      low_ = load_few(text.data(), size);
      high_ = std::uint64_t{size} << size_shift;
    } else if (size <= in_place) {
      low_ = load(text.data());
      high_ = load(text.data() + size - 8) >> 8 >> (8 * (in_place - size)) | std::uint64_t{size} << size_shift;
    } else {
      point_at(text.data());
      high_ = size | long_flag;
    }
  }

  // With padding to read, this needs no branch on the length and a quarter of the instructions, which takes 7% off a
  // word count.
  [[gnu::always_inline]] explicit Text(PaddedView text) {
    static constexpr std::array<std::uint64_t, 4> ones_then_zeros{UINT64_MAX, UINT64_MAX};
    if (text.size() <= in_place) [[likely]] {
      const char* const mask = reinterpret_cast<const char*>(ones_then_zeros.data()) + sizeof(Text) - text.size();
      low_ = load(text.data()) & load(mask);
      high_ = (load(text.data() + 8) & load(mask + 8)) | std::uint64_t{text.size()} << size_shift;
    } else {
      *this = Text(std::string_view(text));
    }
  }

  [[nodiscard]] OCTAD_FN bool is_long() const { return high_ >= long_flag; }
  [[nodiscard]] OCTAD_FN std::string_view long_view() const {
    return {std::bit_cast<const char*>(low_), high_ - long_flag};
  }
  [[nodiscard]] OCTAD_FN std::string_view view() const {
    return is_long() ? long_view() : std::string_view(reinterpret_cast<const char*>(this), high_ >> size_shift);
  }
  OCTAD_FN void point_at(const char* bytes) { low_ = std::bit_cast<std::uint64_t>(bytes); }

  [[nodiscard, gnu::always_inline]] OCTAD_FN std::uint64_t hash(std::uint64_t seed) const {
    return is_long() ? hash_bytes(long_view().data(), long_view().size(), seed) : hash_words(low_, high_, seed);
  }

  [[gnu::always_inline]] OCTAD_FN friend bool operator==(const Text& a, const Text& b) {
    if (a.high_ != b.high_) return false;
    return a.low_ == b.low_ ||
           (a.is_long() && equal_bytes(a.long_view().data(), b.long_view().data(), a.long_view().size()));
  }

  OCTAD_FN friend bool operator<(const Text& a, const Text& b) {
    if (a.is_long() || b.is_long()) return a.view() < b.view();
    // The size is the last byte, so it settles ties between the paddings.
    if (a.low_ != b.low_) return big_endian(a.low_) < big_endian(b.low_);
    return big_endian(a.high_) < big_endian(b.high_);
  }

 private:
  static constexpr unsigned size_shift = 56;
  static constexpr std::uint64_t long_flag = std::uint64_t{1} << 63;

  std::uint64_t low_ = 0;
  std::uint64_t high_ = 0;
};

}  // namespace octad::detail
