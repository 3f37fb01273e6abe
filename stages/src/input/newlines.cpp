// Vector code for line ends. Highway compiles it once for each instruction set, and picks one at run time.
#include "input/newlines.hpp"

#include <bit>
#include <cstdint>
#include <cstring>
#include <octad/lines.hpp>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "input/newlines.cpp"
#include <hwy/foreach_target.h>
// highway.h must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace octad::detail::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t mask_bytes = 64;

// Returns a bit for each of 64 bytes, which is set for a newline.
HWY_INLINE std::uint64_t newline_mask(const char* bytes) {
  const hn::CappedTag<std::uint8_t, mask_bytes> tag;
  std::uint64_t mask = 0;
  for (std::size_t at = 0; at < mask_bytes; at += hn::Lanes(tag)) {
    const auto vector = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(bytes + at));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(vector, hn::Set(tag, '\n')), reinterpret_cast<std::uint8_t*>(&bits));
    mask |= bits << at;
  }
  return mask;
}

}  // namespace

std::size_t find_all(std::string_view window, std::uint16_t* offsets) {
  std::size_t count = 0;
  std::size_t at = 0;
  for (; at + mask_bytes <= window.size(); at += mask_bytes) {
    std::uint64_t mask = newline_mask(window.data() + at);
    const std::size_t end = count + hwy::PopCount(mask);
    // Four offsets are written at a time, wanted or not, since the exact number of lines is unpredictable.
    do {  // NOLINT(cppcoreguidelines-avoid-do-while)
      for (int i = 0; i < 4; ++i, mask &= mask - 1) {
        offsets[count++] = static_cast<std::uint16_t>(at + hwy::Num0BitsBelowLS1Bit_Nonzero64(mask | 1ULL << 63));
      }
    } while (count < end);
    count = end;
  }
  for (; at < window.size(); ++at) {
    if (window[at] == '\n') offsets[count++] = static_cast<std::uint16_t>(at);
  }
  return count;
}

std::size_t count_all(std::string_view text) {
  std::size_t count = 0;
  std::size_t at = 0;
  for (; at + mask_bytes <= text.size(); at += mask_bytes) count += hwy::PopCount(newline_mask(text.data() + at));
  for (; at < text.size(); ++at) count += text[at] == '\n' ? 1U : 0U;
  return count;
}

}  // namespace octad::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octad::detail {

HWY_EXPORT(find_all);
HWY_EXPORT(count_all);

std::size_t find_newlines(std::string_view window, std::uint16_t* offsets) {
  return HWY_DYNAMIC_DISPATCH(find_all)(window, offsets);
}

std::size_t count_newlines(std::string_view text) { return HWY_DYNAMIC_DISPATCH(count_all)(text); }

}  // namespace octad::detail
#endif
