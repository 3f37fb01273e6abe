// Highway compiles this file once for each instruction set, and picks one at run time.
#include "graph/lanes.hpp"

#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "graph/lanes.cpp"
#include <hwy/foreach_target.h>
// highway.h must come after foreach_target.h.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace octad::detail::graph::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

template <std::size_t size>
using Size = std::integral_constant<std::size_t, size>;

template <class Visit>
HWY_INLINE void with_size(std::size_t bytes, Visit visit) {
  switch (bytes) {
    case 1: return visit(Size<1>());
    case 2: return visit(Size<2>());
    case 4: return visit(Size<4>());
    default: return visit(Size<8>());
  }
}

#if HWY_TARGET == HWY_SCALAR
constexpr std::size_t tile_rows = 0;
HWY_INLINE void transpose_tile(auto /*from*/, auto /*to*/) {}
#else
constexpr std::size_t tile_rows = HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2 ? 8 : 4;

/// Transposes a tile of `tile_rows` rows by four words. Each half of a wide vector handles one 4 × 4 square.
HWY_INLINE void transpose_tile(auto from, auto to) {
  const hn::FixedTag<std::uint32_t, tile_rows> words;
  const hn::Repartition<std::uint64_t, decltype(words)> pairs;
  const auto load = [&](std::size_t row) HWY_ATTR {
    const auto four = [&](std::size_t at) HWY_ATTR {
      return hn::LoadU(hn::FixedTag<std::uint32_t, 4>(), reinterpret_cast<const std::uint32_t*>(from(at)));
    };
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX2
    return hn::Combine(words, four(row + 4), four(row));
#else
    return four(row);
#endif
  };
  const auto store = [&](auto first, auto second, std::size_t row) HWY_ATTR {
    const auto a = hn::BitCast(pairs, first);
    const auto b = hn::BitCast(pairs, second);
    hn::StoreU(hn::BitCast(words, hn::InterleaveLower(pairs, a, b)), words, reinterpret_cast<std::uint32_t*>(to(row)));
    hn::StoreU(hn::BitCast(words, hn::InterleaveUpper(pairs, a, b)), words,
               reinterpret_cast<std::uint32_t*>(to(row + 1)));
  };
  const auto a = load(0);
  const auto b = load(1);
  const auto c = load(2);
  const auto d = load(3);
  store(hn::InterleaveLower(words, a, b), hn::InterleaveLower(words, c, d), 0);
  store(hn::InterleaveUpper(words, a, b), hn::InterleaveUpper(words, c, d), 2);
}
#endif

/// Copies each item `from(row, column)` to `to(column, row)`.
template <std::size_t size>
HWY_INLINE void transpose(std::size_t rows, std::size_t columns, auto from, auto to) {
  const auto copy_singly = [&](std::size_t first_row, std::size_t last_row, std::size_t first_column) {
    for (std::size_t row = first_row; row < last_row; ++row) {
      for (std::size_t column = first_column; column < columns; ++column)
        std::memcpy(to(column, row), from(row, column), size);
    }
  };
  std::size_t row = 0;
  if constexpr (tile_rows != 0 && size == sizeof(std::uint32_t)) {
    for (; row + tile_rows <= rows; row += tile_rows) {
      std::size_t column = 0;
      for (; column + 4 <= columns; column += 4) {
        transpose_tile([&](std::size_t down) { return from(row + down, column); },
                       [&](std::size_t down) { return to(column + down, row); });
      }
      copy_singly(row, row + tile_rows, column);
    }
  }
  copy_singly(row, rows, 0);
}

void interleave(const StridedItems<const std::byte> input, std::byte* area) {
  with_size(input.item_bytes, [=](auto size) HWY_ATTR {
    transpose<size>(
        vector_lanes, input.count,
        [=](std::size_t lane, std::size_t item) { return input.first + (lane * input.stride + item) * size; },
        [=](std::size_t item, std::size_t lane) { return area + (item * vector_lanes + lane) * size; });
  });
}

template <std::size_t lanes, std::size_t size>
HWY_INLINE void copy_out(const std::byte* area, const Offset* offsets, const StridedItems<std::byte> output) {
  transpose<size>(
      output.count, lanes,
      [=](std::size_t item, std::size_t lane) { return area + offsets[item] * lanes + lane * size; },
      [=](std::size_t lane, std::size_t item) { return output.first + (lane * output.stride + item) * size; });
}

void deinterleave(const Area area, const Offset* offsets, const StridedItems<std::byte>& output) {
  with_size(output.item_bytes, [&](auto size) HWY_ATTR {
    area.lanes == 1 ? copy_out<1, size>(area.data, offsets, output)
                    : copy_out<vector_lanes, size>(area.data, offsets, output);
  });
}

template <std::size_t lanes, std::size_t size>
HWY_INLINE void move_in_lanes(std::byte* area, std::span<const Move> moves) {
  const hn::CappedTag<std::uint8_t, lanes * size> bytes;
  auto* const base = reinterpret_cast<std::uint8_t*>(area);
  HWY_UNROLL(4)
  for (const Move move : moves) {
    for (std::size_t at = 0; at < lanes * size; at += hn::Lanes(bytes))
      hn::StoreU(hn::LoadU(bytes, base + move.from * lanes + at), bytes, base + move.to * lanes + at);
  }
}

void move_items(const Area area, const Gather& gather) {
  with_size(gather.item_bytes, [&](auto size) HWY_ATTR {
    area.lanes == 1 ? move_in_lanes<1, size>(area.data, gather.moves)
                    : move_in_lanes<vector_lanes, size>(area.data, gather.moves);
  });
}

}  // namespace octad::detail::graph::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octad::detail::graph {

HWY_EXPORT(interleave);
HWY_EXPORT(deinterleave);
HWY_EXPORT(move_items);

void load_input(const StridedItems<const std::byte>& input, Area area) {
  if (area.lanes == 1) {
    std::memcpy(area.data, input.first, input.count * input.item_bytes);
  } else {
    HWY_DYNAMIC_DISPATCH(interleave)(input, area.data);
  }
}

void gather_items(Area area, const Gather& gather) { HWY_DYNAMIC_DISPATCH(move_items)(area, gather); }

void store_output(Area area, const Offset* offsets, const StridedItems<std::byte>& output) {
  HWY_DYNAMIC_DISPATCH(deinterleave)(area, offsets, output);
}

}  // namespace octad::detail::graph
#endif
