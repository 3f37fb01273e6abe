// For sources that Highway compiles once for each instruction set; its guard is open again for each.
#if defined(OCTAD_APPS_BIT_PLACES) == defined(HWY_TARGET_TOGGLE)
#ifdef OCTAD_APPS_BIT_PLACES
#undef OCTAD_APPS_BIT_PLACES
#else
#define OCTAD_APPS_BIT_PLACES
#endif

#include <hwy/highway.h>

#include <cstddef>
#include <cstdint>

HWY_BEFORE_NAMESPACE();
namespace octad::apps::HWY_NAMESPACE {

/// Writes `base` plus the place of each set bit to `places`, which has room for 64, and returns how many there are.
/// It writes more than that, since their number is unpredictable.
HWY_INLINE std::size_t write_places(std::uint64_t bits, std::uint32_t base, std::uint32_t* places) {
  const std::size_t count = hwy::PopCount(bits);
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  namespace hn = hwy::HWY_NAMESPACE;
  const hn::FixedTag<std::uint32_t, 16> tag;
  auto next = hn::Add(hn::Iota(tag, 0), hn::Set(tag, base));
  for (int quarter = 0; quarter < 4; ++quarter, bits >>= 16, next = hn::Add(next, hn::Set(tag, 16))) {
    const std::uint64_t some = bits & 0xFFFF;
    // Not CompressStore, which is slow on AMD's cores.
    hn::StoreU(hn::Compress(next, hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&some))), tag, places);
    places += hwy::PopCount(some);
  }
#else
  for (const std::uint32_t* const end = places + count; places < end;) {
    for (int i = 0; i < 8; ++i, bits &= bits - 1)
      *places++ = base + static_cast<std::uint32_t>(hwy::Num0BitsBelowLS1Bit_Nonzero64(bits | 1ULL << 63));
  }
#endif
  return count;
}

}  // namespace octad::apps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
