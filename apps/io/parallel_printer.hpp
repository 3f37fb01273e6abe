#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <octad/octad.hpp>
#include <optional>
#include <ranges>
#include <string>
#include <utility>

#include "io/output_file.hpp"
#include "io/printer.hpp"

namespace octad::apps {

/// The workers format pieces of the output side by side, and only the writes are in order.
class ParallelPrinter {
 public:
  /// `memory` is the command's bound on memory.
  ParallelPrinter(OutputFile& file, Runtime& runtime, std::size_t memory);

  /// Writes what `format(piece, text)` appends for each piece.
  void print_pieces(std::size_t pieces, const std::function<void(std::size_t, std::string&)>& format);

  /// Writes what `format(pair, printer)` prints for each of a result's pairs, which is at most `weight(pair)` bytes.
  template <class Iterator>
  void print_pairs(Iterator first, Iterator last, auto weight, auto format) {
    using Piece = std::ranges::subrange<Iterator>;
    // The last piece may be tiny, so its buffer grows from nothing. The pairs for which a buffer cannot grow are
    // formatted in the piece's turn, straight to the file.
    const auto format_what_fits = [&](Piece piece) {
      Printer printer(file_, runtime_, piece.end() != last ? piece_bytes : 1);
      Iterator rest = piece.begin();
      for (; rest != piece.end() && printer.make_room(weight(*rest), most_piece_bytes); ++rest) format(*rest, printer);
      if (rest != piece.end()) printer.make_room(Printer::usual_bytes, most_piece_bytes);
      return std::pair(std::move(printer), Piece(rest, piece.end()));
    };
    const auto never = [](const auto&, const auto&) { return false; };
    ordered_pipeline(
        runtime_, most_in_flight_, [&] { return cut(first, last, weight, never); }, format_what_fits,
        [&](std::pair<Printer, Piece> formatted) { formatted.first.print_each(formatted.second, format); });
  }

  /// Cuts a result's pairs into pieces of about equal `weight`, which estimates their text, but between no two for
  /// which `same_group` holds. Writes what `format(first, last, text)` appends for each.
  void print_groups(const auto& pairs, auto weight, auto same_group, auto format) {
    auto first = pairs.begin();
    print_texts([&] { return cut(first, pairs.end(), weight, same_group); },
                [&](const auto& piece, std::string& text) { format(piece.begin(), piece.end(), text); });
  }

 private:
  /// The allocator rounds this up to a buffer that most pieces fit.
  static constexpr std::size_t piece_bytes = Printer::usual_bytes * 3 / 8;
  static constexpr std::size_t most_piece_bytes = 2 * Printer::usual_bytes;

  // Takes a piece from the front. One worker at a time does this, so it weighs only a few of the pairs.
  template <class Iterator>
  static std::optional<std::ranges::subrange<Iterator>> cut(Iterator& first, Iterator last, auto weight,
                                                            auto same_group) {
    if (first == last) return std::nullopt;
    Iterator end = first;
    for (std::size_t bytes = 0; end != last && bytes < piece_bytes;) {
      const std::size_t each = std::clamp<std::size_t>(weight(*end), 1, piece_bytes);
      bytes += each * end.skip(piece_bytes / 3 / each + 1, last);
    }
    if (end != last) {
      for (const auto& pair = *end++; end != last && same_group(pair, *end);) ++end;
    }
    return std::ranges::subrange(std::exchange(first, end), end);
  }

  void print_texts(auto next_piece, auto format) {
    const auto format_text = [&](const auto& piece) {
      std::string text = std::move(texts_.get());
      text.clear();
      format(piece, text);
      Printer printer(file_, runtime_, text.size());
      printer << text;
      if (text.size() <= most_piece_bytes) texts_.get() = std::move(text);
      return printer;
    };
    ordered_pipeline(runtime_, most_in_flight_, next_piece, format_text, [](Printer printer) { printer.flush(); });
  }

  OutputFile& file_;
  Runtime& runtime_;
  std::size_t most_in_flight_;
  PerWorker<std::string> texts_{runtime_};
};

}  // namespace octad::apps
