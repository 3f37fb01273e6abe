// Highway compiles this file once for each instruction set, and picks one at run time.
#include "formats/csv/cell_scan.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <utility>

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

/// One bit for each byte of a step.
using Mask = std::uint64_t;

struct Ends {
  Mask cells = 0;
  Mask rows = 0;
  Mask odd = 0;  ///< The bytes that make their row odd.
};

struct Step {
  [[nodiscard]] HWY_INLINE Mask places_of(char wanted) const {
    const hn::CappedTag<std::uint8_t, step> tag;
    Mask places = 0;
    for (std::size_t at = 0; at < step; at += hn::Lanes(tag)) {
      const auto loaded = hn::LoadU(tag, reinterpret_cast<const std::uint8_t*>(bytes + at));
      Mask bits = 0;
      hn::StoreMaskBits(tag, hn::Eq(loaded, hn::Set(tag, static_cast<std::uint8_t>(wanted))),
                        reinterpret_cast<std::uint8_t*>(&bits));
      places |= bits << at;
    }
    return places & valid;
  }

  const char* bytes;
  Mask valid = ~Mask{0};
};

/// Returns the bytes that follow those of `mask`. `last` carries a bit from one step to the next.
HWY_INLINE Mask after(Mask mask, std::uint64_t& last) { return mask << 1 | std::exchange(last, mask >> 63); }

/// Turns a mask of quotes into a mask that is set from each opening quote up to the next quote.
HWY_INLINE std::uint64_t running_parity(std::uint64_t bits) {
  for (unsigned shift = 1; shift < step; shift *= 2) bits ^= bits << shift;
  return bits;
}

/// Returns the bytes that an escape makes text.
HWY_INLINE Mask escaped_by(Mask escapes, ScanState& state) {
  Mask active = 0;
  for (escapes &= ~state.escape; escapes != 0; escapes &= ~(active | active << 1)) active |= escapes & -escapes;
  return after(active, state.escape);
}

/// Takes the quotes that are text out of `quotes`, and returns a mask that is set from each opening quote up to its
/// closing one. Quotes open and close in turn, but one in a comment, or one that would open in the middle of a cell, is
/// text. Dropping such a quote changes the meaning of all that follow, so the loop drops one at a time.
HWY_INLINE Mask quoted_by(Mask& quotes, Mask may_open, Mask newlines, Mask comment_starts, ScanState& state) {
  for (;;) {
    const Mask quoted = running_parity(quotes) ^ -state.quoted;
    const Mask comments = (newlines - ((comment_starts & ~quoted) | state.comment)) & ~newlines;
    const Mask stray = quotes & (comments | (quoted & ~(may_open | quotes << 1 | state.closing_quote)));
    quotes ^= stray & -stray;
    if (stray != 0) continue;
    state.quoted = quoted >> 63;
    state.comment = comments >> 63;
    return quoted;
  }
}

HWY_INLINE Ends scan_step(Step bytes, const Syntax& syntax, ScanState& state) {
  const Mask escapes = syntax.escape ? bytes.places_of(*syntax.escape) : 0;
  const Mask escaped = syntax.escape ? escaped_by(escapes, state) : 0;
  // A comment may end in an escape, and must not take the next line with it.
  const Mask newlines = bytes.places_of('\n') & ~(syntax.comment ? 0 : escaped);
  Mask separators = bytes.places_of(syntax.separator) & ~escaped;
  const Mask blanks = syntax.aligned ? (separators | bytes.places_of('\t')) & ~escaped : 0;
  if (syntax.aligned) separators = blanks & ~after(blanks | newlines, state.blank);
  const Mask ends = newlines | separators;
  const Mask starts = after(ends, state.cell_end);
  Mask quotes = syntax.quote ? bytes.places_of(*syntax.quote) & ~escaped : 0;
  // Spaces matter only before a quote, which may be in the next step.
  const bool ends_in_space = syntax.aligned || bytes.bytes[step - 1] == ' ';
  if ((quotes | state.quoted | state.closing_quote | state.closing_cr) == 0 && !ends_in_space && !syntax.comment) {
    state.padding = 0;
    return {ends, newlines, escapes};
  }

  state.any_quotes |= Mask{quotes != 0};
  const Mask spaces = syntax.aligned || syntax.separator == ' ' ? blanks : bytes.places_of(' ');
  // Adding a bit to a run of ones clears the run, and sets the bit after it.
  const Mask padded = ((((starts | state.padding) & spaces) + spaces) ^ spaces) | state.padding;
  state.padding = (padded & spaces) >> 63;
  const Mask comment_starts = syntax.comment ? bytes.places_of(*syntax.comment) & after(newlines, state.row_end) : 0;
  const Mask quoted = quoted_by(quotes, starts | padded, newlines, comment_starts, state);
  const Mask crs = bytes.places_of('\r');
  const Mask after_closing = after(quotes & ~quoted, state.closing_quote);
  const Mask odd = escapes | (quoted & ((quotes & ~starts) | newlines)) | (after_closing & ~(ends | crs)) |
                   (after(after_closing & crs, state.closing_cr) & ~newlines);
  return {ends & ~quoted, newlines & ~quoted, odd};
}

/// Calls `visit(at, ends)` for each step of `text`.
HWY_INLINE void scan_steps(std::string_view text, const Syntax syntax, ScanState& state, auto visit) {
  ScanState carried = state;  // A local copy can stay in registers.
  std::array<char, step> last{};
  for (std::size_t at = 0; at < text.size(); at += step) {
    Step bytes{text.data() + at};
    if (text.size() - at < step) bytes = {last.data(), (Mask{1} << text.copy(last.data(), step, at)) - 1};
    visit(at, scan_step(bytes, syntax, carried));
  }
  state = carried;
}

// The first call lets the compiler leave out what the usual syntax does not need.
HWY_INLINE void scan(std::string_view text, const Syntax& syntax, ScanState& state, auto visit) {
  if (syntax.quote && !syntax.escape && !syntax.comment && !syntax.aligned)
    return scan_steps(text, {.separator = syntax.separator, .quote = syntax.quote}, state, visit);
  scan_steps(text, syntax, state, visit);
}

}  // namespace

FoundEnds scan_cells(std::string_view window, const Syntax& syntax, ScanState& state, std::uint32_t base,
                     const ScanOutput& output) {
  FoundEnds found;
  scan(window, syntax, state, [&found, output, base](std::size_t at, Ends ends) HWY_ATTR {
    for (; ends.odd != 0; ends.odd &= ends.odd - 1)
      output.odd_rows[found.rows + hwy::PopCount(ends.rows & (ends.odd - 1) & ~ends.odd)] = 1;
    // Rows are written a few at a time, with junk after the last, since the CPU cannot predict their number.
    std::uint32_t* next = output.row_ends + found.rows;
    found.rows += hwy::PopCount(ends.rows);
    do {
      for (std::size_t row = 0; row != rows_at_once; ++row, ends.rows &= ends.rows - 1)
        *next++ = static_cast<std::uint32_t>(found.cells + hwy::PopCount(ends.cells & (ends.rows ^ (ends.rows - 1))));
    } while (ends.rows != 0);
    found.cells += write_places(ends.cells, static_cast<std::uint32_t>(base + at), output.cell_ends + found.cells);
  });
  return found;
}

std::size_t scan_rows(std::string_view bytes, const Syntax& syntax, ScanState state) {
  std::size_t whole = 0;
  scan(bytes, syntax, state, [&whole](std::size_t at, Ends ends) HWY_ATTR {
    whole = ends.rows != 0 ? at + static_cast<std::size_t>(std::bit_width(ends.rows)) : whole;
  });
  return whole;
}

}  // namespace octad::apps::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace octad::apps {

HWY_EXPORT(scan_cells);
HWY_EXPORT(scan_rows);

FoundEnds find_cell_ends(std::string_view window, const Syntax& syntax, ScanState& state, std::uint32_t base,
                         const ScanOutput& output) {
  return HWY_DYNAMIC_DISPATCH(scan_cells)(window, syntax, state, base, output);
}

std::size_t whole_rows(std::string_view bytes, const Syntax& syntax) {
  const auto holds = [&](std::optional<char> byte) { return byte && bytes.find(*byte) != std::string_view::npos; };
  if (!holds(syntax.quote) && !holds(syntax.escape)) return bytes.rfind('\n') + 1;

  // The rows are scanned again when they are mapped, so this tries to look at the last lines only. They start either
  // inside quotes or outside, and if their last row ends at the same place both ways, it does not matter which.
  const auto scan = HWY_DYNAMIC_DISPATCH(scan_rows);
  const std::size_t line = bytes.size() > cell_window ? bytes.rfind('\n', bytes.size() - cell_window) + 1 : 0;
  if (line > 1 && bytes[line - 2] != syntax.escape) {
    const std::size_t whole = scan(bytes.substr(line), syntax, {});
    if (whole != 0 && whole == scan(bytes.substr(line), syntax, {.quoted = 1})) return line + whole;
  }
  return scan(bytes, syntax, {});
}

}  // namespace octad::apps
#endif
