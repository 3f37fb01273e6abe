// This header is for sources that Highway compiles once for each instruction set. Its guard reopens for each.
#if defined(OCTAD_APPS_BIT_PLACES) == defined(HWY_TARGET_TOGGLE)
#ifdef OCTAD_APPS_BIT_PLACES
#undef OCTAD_APPS_BIT_PLACES
#else
#define OCTAD_APPS_BIT_PLACES
#endif

#include <hwy/highway.h>

#include <array>
#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace octad::apps::HWY_NAMESPACE {

/// The positions of the set bits of each byte. A table beats a loop over the bits, whose end is mispredicted.
inline constexpr auto places_in_byte = [] {
  std::array<std::array<std::uint8_t, 8>, 256> places{};
  for (std::size_t byte = 0; byte < places.size(); ++byte) {
    for (std::uint8_t bit = 0, count = 0; bit < 8; ++bit) {
      if ((byte >> bit & 1) != 0) places[byte][count++] = bit;
    }
  }
  return places;
}();

/// Writes `base` plus the position of each set bit to `places`, which has room for 64, and returns how many there are.
/// It also writes junk after them, to avoid a branch on their number.
HWY_INLINE std::size_t write_places(std::uint64_t bits, std::uint32_t base, std::uint32_t* places) {
  namespace hn = hwy::HWY_NAMESPACE;
  const std::size_t count = hwy::PopCount(bits);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  const hn::FixedTag<std::uint32_t, 16> tag;
  auto next = hn::Add(hn::Iota(tag, 0), hn::Set(tag, base));
  for (int quarter = 0; quarter < 4; ++quarter, bits >>= 16, next = hn::Add(next, hn::Set(tag, 16))) {
    const std::uint64_t some = bits & 0xFFFF;
    // CompressStore would do this in one step, but it is slow on AMD's cores.
    hn::StoreU(hn::Compress(next, hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&some))), tag, places);
    places += hwy::PopCount(some);
  }
#else
  const hn::CappedTag<std::uint32_t, 8> tag;
  const hn::Rebind<std::uint8_t, decltype(tag)> bytes;
  auto first = hn::Set(tag, base);
  for (int byte = 0; byte < 8; ++byte, bits >>= 8, first = hn::Add(first, hn::Set(tag, 8))) {
    for (std::size_t at = 0; at < 8; at += hn::Lanes(tag))
      hn::StoreU(hn::Add(first, hn::PromoteTo(tag, hn::LoadU(bytes, &places_in_byte[bits & 0xFF][at]))), tag,
                 places + at);
    places += hwy::PopCount(bits & 0xFF);
  }
#endif
  return count;
}

}  // namespace octad::apps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
