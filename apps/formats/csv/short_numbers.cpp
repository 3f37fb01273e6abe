// Highway compiles this file once for each instruction set, and picks one at run time.
#include "formats/csv/short_numbers.hpp"

#include <algorithm>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/short_numbers.cpp"
#include <hwy/foreach_target.h>
// highway.h must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace octad::apps::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t word_bytes = sizeof(std::uint64_t);
constexpr std::size_t most_lanes = 8;
using Tag = hn::CappedTag<std::uint64_t, most_lanes>;
using Words = hn::Vec<Tag>;

HWY_INLINE Words all(std::uint64_t word) { return hn::Set(Tag{}, word); }
HWY_INLINE Words each_byte(std::uint8_t byte) { return all(byte * std::uint64_t{0x0101010101010101}); }
HWY_INLINE hn::Mask<Tag> is_zero(Words words) { return hn::Eq(words, all(0)); }

/// Multiplies the low 32 bits of each lane.
HWY_INLINE Words times(Words a, Words b) {
#if HWY_TARGET == HWY_SCALAR
  return all((hn::GetLane(a) & UINT32_MAX) * (hn::GetLane(b) & UINT32_MAX));
#else
  const hn::Repartition<std::uint32_t, Tag> halves;
  return hn::MulEven(hn::BitCast(halves, a), hn::BitCast(halves, b));
#endif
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

/// Returns the factor that turns the digits into billionths. `point` has a bit set in the decimal mark's byte, if any.
HWY_INLINE Words unit_of(Words point) {
  // The lambda captures by reference, because an SVE vector has no fixed size and cannot be a member.
  const auto factor = [&point](std::uint64_t bytes, std::uint64_t outside, std::uint64_t within) HWY_ATTR {
    return hn::IfThenElse(is_zero(hn::AndNot(all(bytes), point)), all(within), all(outside));
  };
  return times(times(factor(0xFFFFFFFF00000000, 100, 1'000'000), factor(0xFFFF0000FFFF0000, 1, 100)),
               factor(0xFF00FF00FF00FF00, 1, 10));
}

/// Parses one cell in each lane. `tails` holds each cell's last eight bytes, `sizes` its size without a sign, and
/// `signs` is -1 for a negative number and otherwise 0.
HWY_INLINE Words parse(Words tails, Words sizes, Words signs, char point) {
  const Words unused_bits = hn::And(hn::ShiftLeft<3>(hn::Sub(all(word_bytes), sizes)), all(63));
  Words digits = hn::And(hn::Xor(tails, each_byte('0')), hn::Shl(all(UINT64_MAX), unused_bits));

  const Words unlike_point = hn::Xor(digits, each_byte(static_cast<std::uint8_t>(point ^ '0')));
  const Words points = hn::And(hn::AndNot(unlike_point, hn::Sub(unlike_point, each_byte(1))), each_byte(0x80));
  const Words through_point = hn::IfThenZeroElse(is_zero(points), hn::Xor(points, hn::Sub(points, all(1))));
  digits = hn::Or(hn::And(through_point, hn::ShiftLeft<8>(digits)), hn::AndNot(through_point, digits));

  const Words no_digits = hn::And(hn::Or(digits, hn::Add(digits, each_byte(0x80 - 10))), each_byte(0x80));
  const Words wrong_size = hn::ShiftRight<3>(hn::Sub(sizes, all(1)));
  const Words lone_point = hn::IfThenElseZero(hn::Eq(sizes, all(1)), points);
  const Words units = times(value_of(digits), unit_of(points));
  return hn::IfThenElse(is_zero(hn::Or(no_digits, hn::Or(wrong_size, lone_point))),
                        hn::Sub(hn::Xor(units, signs), signs), all(static_cast<std::uint64_t>(not_short)));
}

/// A cell's first byte, the eight bytes that end with it, and its size. All are 0 if the cell cannot be read that way.
struct Outline {
  std::uint64_t head = 0;
  std::uint64_t tail = 0;
  std::uint64_t size = 0;
};

HWY_INLINE Outline outline_of(const RowBatch& rows, std::size_t row, std::size_t cell) {
  if (HWY_UNLIKELY(cell >= rows[row].size())) return {};
  const std::string_view written = rows[row].as_written(cell);
  const char* const end = written.data() + written.size();
  if (HWY_UNLIKELY(written.empty() || static_cast<std::size_t>(end - rows.text) < word_bytes)) return {};
  std::uint64_t tail = 0;
  std::memcpy(&tail, end - word_bytes, word_bytes);
  return {static_cast<unsigned char>(written.front()), tail, written.size()};
}

}  // namespace

void scan_numbers(const RowBatch& batch, std::size_t cell, char point, ShortNumbers& numbers) {
  const RowBatch rows = batch;  // A local copy can stay in registers.
  std::array<std::uint64_t, RowBatch::most> heads;
  std::array<std::uint64_t, RowBatch::most> tails;
  std::array<std::uint64_t, RowBatch::most> sizes;
  for (std::size_t row = 0; row < rows.size; ++row) {
    const Outline outline = outline_of(rows, row, cell);
    heads[row] = outline.head;
    tails[row] = outline.tail;
    sizes[row] = outline.size;
  }
  for (std::size_t row = rows.size; row % most_lanes != 0; ++row) heads[row] = tails[row] = sizes[row] = 0;

  const Tag tag;
  for (std::size_t row = 0; row < rows.size; row += hn::Lanes(tag)) {
    const Words signs = hn::VecFromMask(tag, hn::Eq(hn::LoadU(tag, &heads[row]), all('-')));
    const Words units = parse(hn::LoadU(tag, &tails[row]), hn::Add(hn::LoadU(tag, &sizes[row]), signs), signs, point);
    hn::StoreU(units, tag, reinterpret_cast<std::uint64_t*>(&numbers[row]));
  }
}

}  // namespace octad::apps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octad::apps {

HWY_EXPORT(scan_numbers);

void read_short_numbers(const RowBatch& rows, std::size_t cell, Commas commas, ShortNumbers& numbers) {
  HWY_DYNAMIC_DISPATCH(scan_numbers)(rows, cell, commas == Commas::decimal ? ',' : '.', numbers);
}

}  // namespace octad::apps
#endif
