// Highway compiles this file once for each instruction set, and picks one at run time.
#include "formats/text/vector_scan.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/text/vector_scan.cpp"
#include <hwy/foreach_target.h>
// highway.h must come after foreach_target.h.
#include <hwy/highway.h>

#include "formats/text/bit_places.hpp"

HWY_BEFORE_NAMESPACE();
namespace octad::apps::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

// The bytes are signed, so that those above 127 are the negative ones.
using Bytes = hn::CappedTag<std::int8_t, token_step>;

/// The bytes that belong to words, and the apostrophes, as one bit for each byte of a step.
struct Masks {
  std::uint64_t word = 0;
  std::uint64_t apostrophe = 0;
};

HWY_INLINE std::uint64_t bits_of(hn::Mask<Bytes> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(Bytes{}, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

HWY_INLINE hn::Mask<Bytes> between(hn::Vec<Bytes> bytes, std::int8_t first, std::int8_t last) {
  return hn::AndNot(hn::Lt(bytes, hn::Set(Bytes{}, first)),
                    hn::Lt(bytes, hn::Set(Bytes{}, static_cast<std::int8_t>(last + 1))));
}

HWY_INLINE Masks lower_and_classify(char* step) {
  const Bytes tag;
  Masks masks;
  for (std::size_t at = 0; at < token_step; at += hn::Lanes(tag)) {
    auto* const place = reinterpret_cast<std::int8_t*>(step + at);
    const auto bytes = hn::LoadU(tag, place);
    const auto lowered = hn::Or(bytes, hn::Set(tag, 'a' - 'A'));
    const auto letters = between(lowered, 'a', 'z');
    hn::StoreU(hn::IfThenElse(letters, lowered, bytes), tag, place);
    masks.word |= bits_of(hn::Or(letters, hn::Or(between(bytes, '0', '9'), hn::Lt(bytes, hn::Zero(tag))))) << at;
    masks.apostrophe |= bits_of(hn::Eq(bytes, hn::Set(tag, '\''))) << at;
  }
  return masks;
}

}  // namespace

std::size_t scan_ascii(std::string_view text) {
  const Bytes tag;
  std::size_t at = 0;
  for (; at + hn::Lanes(tag) <= text.size(); at += hn::Lanes(tag)) {
    const auto bytes = hn::LoadU(tag, reinterpret_cast<const std::int8_t*>(text.data() + at));
    if (!hn::AllFalse(tag, hn::Lt(bytes, hn::Zero(tag)))) break;
  }
  while (at < text.size() && static_cast<unsigned char>(text[at]) < 0x80) ++at;
  return at;
}

std::size_t scan_tokens(char* text, std::size_t size, std::uint32_t* edges) {
  std::size_t count = 0;
  // These two carry the bits of the previous step's last byte.
  std::uint64_t word_before = 0;
  std::uint64_t token_before = 0;
  Masks next = lower_and_classify(text);
  for (std::size_t at = 0; at < size; at += token_step) {
    const Masks masks = next;
    next = at + token_step < size ? lower_and_classify(text + at + token_step) : Masks{};
    const std::uint64_t joins =
        masks.apostrophe & (masks.word << 1 | word_before) & (masks.word >> 1 | next.word << 63);
    const std::uint64_t token = masks.word | joins;
    const std::uint64_t changes = token ^ (token << 1 | token_before);
    word_before = masks.word >> 63;
    token_before = token >> 63;
    count += write_places(changes, static_cast<std::uint32_t>(at), edges + count);
  }
  return count;
}

}  // namespace octad::apps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octad::apps {

HWY_EXPORT(scan_ascii);
HWY_EXPORT(scan_tokens);

std::size_t ascii_prefix(std::string_view text) { return HWY_DYNAMIC_DISPATCH(scan_ascii)(text); }

std::size_t find_tokens(char* text, std::size_t size, std::uint32_t* edges) {
  return HWY_DYNAMIC_DISPATCH(scan_tokens)(text, size, edges);
}

}  // namespace octad::apps
#endif
