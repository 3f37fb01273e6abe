// Highway compiles this file once for each instruction set, and picks one at run time.
#include "formats/csv/decimal_scan.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/decimal_scan.cpp"
#include <hwy/foreach_target.h>
// highway.h must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace octad::apps::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t word_bytes = sizeof(std::uint64_t);
constexpr std::size_t most_words = 3;
constexpr std::size_t most_digits = 18;
constexpr std::size_t most_lanes = 8;
using Tag = hn::CappedTag<std::uint64_t, most_lanes>;
using Words = hn::Vec<Tag>;
using WordColumn = std::array<std::uint64_t, RowBatch::most>;

HWY_INLINE Words all(std::uint64_t word) { return hn::Set(Tag{}, word); }
HWY_INLINE Words each_byte(std::uint8_t byte) { return all(byte * std::uint64_t{0x0101010101010101}); }
HWY_INLINE hn::Mask<Tag> is_zero(Words words) { return hn::Eq(words, all(0)); }
/// Returns all ones in the lanes where `a` < `b`, for numbers below 2^63.
HWY_INLINE Words below(Words a, Words b) { return hn::Sub(all(0), hn::ShiftRight<63>(hn::Sub(a, b))); }

/// Multiplies the low 32 bits of each lane.
HWY_INLINE Words times(Words a, Words b) {
#if HWY_TARGET == HWY_SCALAR
  return all((hn::GetLane(a) & UINT32_MAX) * (hn::GetLane(b) & UINT32_MAX));
#else
  const hn::Repartition<std::uint32_t, Tag> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
#endif
}

/// The number of bytes in each lane that are zero, where the others are all ones.
HWY_INLINE Words zero_bytes(Words bytes) {
#if HWY_TARGET == HWY_SCALAR
  return hn::ShiftRight<3>(hn::PopulationCount(hn::Not(bytes)));
#else
  return hn::SumsOf8(hn::BitCast(hn::Repartition<std::uint8_t, Tag>{}, hn::AndNot(bytes, each_byte(1))));
#endif
}

/// Multiplies all 64 bits of `wide` by the low 32 of `narrow`.
HWY_INLINE Words wide_times(Words wide, Words narrow) {
  return hn::Add(times(wide, narrow), hn::ShiftLeft<32>(times(hn::ShiftRight<32>(wide), narrow)));
}

/// Returns the number that each lane's eight digits spell. The first digit is in the lowest byte.
HWY_INLINE Words value_of(Words digits) {
  const Words twos =
      hn::And(hn::Add(hn::Add(hn::ShiftLeft<3>(digits), hn::ShiftLeft<1>(digits)), hn::ShiftRight<8>(digits)),
              all(0x00FF00FF00FF00FF));
  const auto four = [](Words pair)
                        HWY_ATTR { return hn::And(hn::ShiftRight<16>(times(pair, all(100 << 16 | 1))), all(0xFFFF)); };
  return hn::Add(times(four(twos), all(10'000)), four(hn::ShiftRight<32>(twos)));
}

/// For exponents up to 9.
HWY_INLINE Words power_of_ten(Words exponents) {
#if HWY_TARGET == HWY_SCALAR
  return all(static_cast<std::uint64_t>(powers_of_ten[std::min<std::size_t>(hn::GetLane(exponents), 9)]));
#else
  // The power is a product of bytes from tables. A lane's high bytes look up the first entry, so that one is 0.
  using Table = std::array<std::uint8_t, 16>;
  alignas(16) static constexpr std::array<Table, 3> powers_of_five{{{0, 1, 5, 25, 125, 125, 125, 125, 125, 125, 125},
                                                                    {0, 1, 1, 1, 1, 5, 25, 125, 125, 125, 125},
                                                                    {0, 1, 1, 1, 1, 1, 1, 1, 5, 25, 125}}};
  const hn::Repartition<std::uint8_t, Tag> bytes;
  const Words index = hn::And(hn::Add(exponents, all(1)), all(15));
  // The lambda captures by reference, because an SVE vector has no fixed size and cannot be a member.
  const auto factor = [&](const Table& table) HWY_ATTR {
    return hn::BitCast(Tag{}, hn::TableLookupBytes(hn::LoadDup128(bytes, table.data()), hn::BitCast(bytes, index)));
  };
  return hn::Shl(times(times(factor(powers_of_five[0]), factor(powers_of_five[1])), factor(powers_of_five[2])),
                 hn::And(exponents, all(15)));
#endif
}

/// The cells of a column, side by side.
struct Outlines {
  WordColumn first_bytes;
  WordColumn sizes;
  std::array<const char*, RowBatch::most> ends;
  std::array<WordColumn, most_words> words;  ///< A cell's last eight bytes, the eight before those, and so on.
};

/// Reads one cell in each lane, from the last `words` words of each.
template <std::size_t words>
HWY_INLINE bool parse(const Outlines& cells, std::size_t row, char point, std::int64_t* units, Remaining* remaining) {
  const Tag tag;
  const Words signs = hn::VecFromMask(tag, hn::Eq(hn::LoadU(tag, &cells.first_bytes[row]), all('-')));
  const Words sizes = hn::Add(hn::LoadU(tag, &cells.sizes[row]), signs);
  Words value = all(0);
  Words faults = below(all(words * word_bytes), sizes);
  Words places = all(0);
  Words has_point = all(0);
  // The point is removed by moving all the digits before it one byte on, so the words are taken from the last.
  const auto digits_in = [&](std::size_t word) HWY_ATTR {
    const Words end = all((word + 1) * word_bytes);
    const Words unused_bits = hn::And(hn::ShiftLeft<3>(hn::Sub(end, sizes)), hn::And(below(sizes, end), all(63)));
    const Words used = hn::And(hn::Shl(all(UINT64_MAX), unused_bits), below(all(word * word_bytes), sizes));
    return hn::And(hn::Xor(hn::LoadU(tag, &cells.words[word][row]), each_byte('0')), used);
  };
  Words next = digits_in(0);
#pragma GCC unroll 3
  for (std::size_t word = 0; word < words; ++word) {
    Words digits = next;
    next = word + 1 < words ? digits_in(word + 1) : all(0);
    const Words unlike_point = hn::Xor(digits, each_byte(static_cast<std::uint8_t>(point ^ '0')));
    const Words points = hn::And(hn::AndNot(unlike_point, hn::Sub(unlike_point, each_byte(1))), each_byte(0x80));
    const Words here = hn::Not(hn::VecFromMask(tag, is_zero(points)));
    const Words moved = hn::Or(has_point, hn::And(here, hn::Xor(points, hn::Sub(points, all(1)))));
    has_point = hn::Or(has_point, here);
    places = hn::Add(places, zero_bytes(moved));
    const Words shifted = hn::Or(hn::ShiftLeft<8>(digits), hn::ShiftRight<56>(next));
    digits = hn::Or(hn::And(moved, shifted), hn::AndNot(moved, digits));
    faults = hn::Or(faults, hn::And(hn::Or(digits, hn::Add(digits, each_byte(0x80 - 10))), each_byte(0x80)));
    Words part = value_of(digits);
    if (word >= 1) part = times(part, all(100'000'000));
    if (word == 2) part = wide_times(part, all(100'000'000));
    value = hn::Add(value, part);
  }
  places = hn::And(places, has_point);
  const Words count = hn::Add(sizes, has_point);
  faults = hn::Or(faults, hn::Or(below(count, all(1)), below(all(most_digits), count)));

  const Words usual = all(Number::usual_scale);
  const auto fits = is_zero(words == 1 ? all(0) : hn::Or(below(usual, places), below(usual, hn::Sub(count, places))));
  const Words unit = power_of_ten(hn::Sub(usual, places));
  value = words == 1 ? times(value, unit) : hn::IfThenElse(fits, wide_times(value, unit), value);
  hn::StoreU(hn::Sub(hn::Xor(value, signs), signs), tag, reinterpret_cast<std::uint64_t*>(units + row));
  const Words nothing = all(static_cast<std::uint64_t>(Remaining::nothing));
  const Words left = hn::IfThenElse(is_zero(faults), hn::IfThenElse(fits, nothing, places),
                                    all(static_cast<std::uint64_t>(Remaining::everything)));
  hn::StoreU(left, tag, reinterpret_cast<std::uint64_t*>(remaining + row));
  return hn::AllTrue(tag, hn::Eq(left, nothing));
}

HWY_INLINE std::uint64_t word_of(const char* end, std::size_t word) {
  std::uint64_t bytes = 0;
  std::memcpy(&bytes, end - (word + 1) * word_bytes, word_bytes);
  return bytes;
}

template <std::size_t words>
HWY_INLINE bool parse_all(const ColumnView& cells, Outlines& outlines, char point, std::int64_t* units,
                          Remaining* remaining) {
  for (std::size_t word = 1; word < words; ++word) {
    for (std::size_t row = 0; row < cells.rows; ++row) outlines.words[word][row] = word_of(outlines.ends[row], word);
  }
  // Zeros fill the last vector.
  for (std::size_t row = cells.rows; row % most_lanes != 0; ++row) {
    outlines.first_bytes[row] = '0';
    outlines.sizes[row] = 1;
    for (WordColumn& column : outlines.words) column[row] = std::uint64_t{'0'} << 56;
  }
  bool finished = true;
  for (std::size_t row = 0; row < cells.rows; row += hn::Lanes(Tag{}))
    finished &= parse<words>(outlines, row, point, units, remaining);
  return finished;
}

}  // namespace

bool scan_column(ColumnView cells, char point, std::int64_t* units, Remaining* remaining) {
  Outlines outlines;
  std::size_t longest = 0;
  for (std::size_t row = 0; row < cells.rows; ++row) {
    const std::string_view cell = cells[row];
    outlines.first_bytes[row] = static_cast<unsigned char>(*cell.data());
    outlines.sizes[row] = cell.size();
    outlines.ends[row] = cell.data() + cell.size();
    outlines.words[0][row] = word_of(outlines.ends[row], 0);
    longest = std::max(longest, cell.size());
  }
  if (longest <= word_bytes) return parse_all<1>(cells, outlines, point, units, remaining);
  if (longest <= 2 * word_bytes) return parse_all<2>(cells, outlines, point, units, remaining);
  return parse_all<most_words>(cells, outlines, point, units, remaining);
}

}  // namespace octad::apps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octad::apps {

HWY_EXPORT(scan_column);

bool scan_decimals(const ColumnView& cells, char point, NumberColumn& numbers, RemainingColumn& remaining) {
  return HWY_DYNAMIC_DISPATCH(scan_column)(cells, point, numbers.units.data(), remaining.data());
}

}  // namespace octad::apps
#endif
