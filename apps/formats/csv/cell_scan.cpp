// Highway compiles this file once for each instruction set, and picks one at run time.
#include "formats/csv/cell_scan.hpp"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "formats/csv/cell_scan.cpp"
#include <hwy/foreach_target.h>
// highway.h must come after foreach_target.h.
#include <hwy/highway.h>

#include "formats/text/bit_places.hpp"

HWY_BEFORE_NAMESPACE();
namespace octad::apps::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

constexpr std::size_t step = 64;

/// The places where cells and rows end, as one bit for each byte of a step.
struct Ends {
  std::uint64_t cells = 0;
  std::uint64_t rows = 0;
};

HWY_INLINE std::uint64_t places_of(char wanted, const char* bytes) {
  const hn::CappedTag<std::uint8_t, step> tag;
  std::uint64_t places = 0;
  for (std::size_t at = 0; at < step; at += hn::Lanes(tag)) {
    const auto loaded = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(bytes + at));
    std::uint64_t bits = 0;
    hn::StoreMaskBits(tag, hn::Eq(loaded, hn::Set(tag, static_cast<std::uint8_t>(wanted))),
                      reinterpret_cast<std::uint8_t*>(&bits));
    places |= bits << at;
  }
  return places;
}

/// Turns a mask of quotes into a mask that is set from each opening quote up to the next quote.
HWY_INLINE std::uint64_t running_parity(std::uint64_t bits) {
  for (unsigned shift = 1; shift < step; shift *= 2) bits ^= bits << shift;
  return bits;
}

HWY_INLINE Ends scan_step(std::string_view rest, char separator, ScanState& state) {
  std::array<char, step> padded;
  if (rest.size() < step) {
    padded.fill(separator == 'x' ? 'y' : 'x');
    rest.copy(padded.data(), step);
  }
  const char* const bytes = rest.size() < step ? padded.data() : rest.data();
  const std::uint64_t newlines = places_of('\n', bytes);
  const std::uint64_t ends = newlines | places_of(separator, bytes);
  std::uint64_t quotes = places_of('"', bytes);
  std::uint64_t quoted = -std::uint64_t{state.in_quotes};
  // Quotes open and close in turn, but one that would open in the middle of a cell is text. Dropping such a quote
  // changes the meaning of all that follow, so the loop drops one at a time.
  for (const std::uint64_t at_start = quoted; quotes != 0; quoted = at_start) {
    quoted ^= running_parity(quotes);
    const std::uint64_t stray = quotes & quoted & ~((ends | quotes) << 1 | std::uint64_t{state.quote_may_open});
    if (stray == 0) break;
    quotes ^= stray & -stray;
  }
  state = {quoted >> 63 != 0, (ends | quotes) >> 63 != 0};
  return {ends & ~quoted, newlines & ~quoted};
}

}  // namespace

FoundEnds scan_cells(std::string_view window, char separator, ScanState& state, std::uint32_t base,
                     std::uint32_t* cell_ends, std::uint32_t* row_ends) {
  FoundEnds found;
  ScanState carried = state;
  for (std::size_t at = 0; at < window.size(); at += step) {
    auto [cells, rows] = scan_step(window.substr(at), separator, carried);
    for (; rows != 0; rows &= rows - 1) {
      row_ends[found.rows++] = static_cast<std::uint32_t>(found.cells + hwy::PopCount(cells & (rows ^ (rows - 1))));
    }
    found.cells += write_places(cells, static_cast<std::uint32_t>(base + at), cell_ends + found.cells);
  }
  state = carried;
  return found;
}

std::size_t scan_rows(std::string_view bytes, char separator) {
  ScanState state;
  std::size_t whole = 0;
  for (std::size_t at = 0; at < bytes.size(); at += step) {
    const std::uint64_t rows = scan_step(bytes.substr(at), separator, state).rows;
    whole = rows != 0 ? at + static_cast<std::size_t>(std::bit_width(rows)) : whole;
  }
  return whole;
}

}  // namespace octad::apps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octad::apps {

HWY_EXPORT(scan_cells);
HWY_EXPORT(scan_rows);

FoundEnds find_cell_ends(std::string_view window, char separator, ScanState& state, std::uint32_t base,
                         std::uint32_t* cell_ends, std::uint32_t* row_ends) {
  return HWY_DYNAMIC_DISPATCH(scan_cells)(window, separator, state, base, cell_ends, row_ends);
}

std::size_t whole_rows(std::string_view bytes, char separator) {
  if (bytes.find('"') == std::string_view::npos) return bytes.rfind('\n') + 1;
  return HWY_DYNAMIC_DISPATCH(scan_rows)(bytes, separator);
}

}  // namespace octad::apps
#endif
