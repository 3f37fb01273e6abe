#pragma once

#include <cstddef>
#include <functional>
#include <octad/octad.hpp>
#include <string>
#include <vector>

#include "io/output_file.hpp"

namespace octad::apps {

/// Prints output that is slow to format. The workers format a round of pieces side by side, and one task writes each
/// round while they format the next.
class ParallelPrinter {
 public:
  using PieceFormat = std::function<void(std::size_t, std::string&)>;

  /// `memory` is the command's bound on memory, or 0 if it has none.
  ParallelPrinter(OutputFile& file, Runtime& runtime, std::size_t memory);

  /// Writes what `format(piece, text)` appends for each piece, in order.
  void print_pieces(std::size_t pieces, const PieceFormat& format);

  /// Cuts pairs into pieces of equal `weight`, in bytes, and writes what `format(first, last, text)` appends for each.
  /// It cuts between no two for which `same_group` holds, and only one round at a time, since the pairs may be on disk.
  void print_groups(const auto& pairs, auto weight, auto same_group, auto format) {
    for (auto pair = pairs.begin(); pair != pairs.end();) {
      std::vector cuts{pair};
      for (std::size_t bytes = 0; pair != pairs.end() && bytes < pieces_in_round_ * piece_bytes;) {
        const std::size_t end = bytes + piece_bytes;
        for (const auto* last = &*pair; pair != pairs.end() && (bytes < end || same_group(*last, *pair)); ++pair) {
          last = &*pair;
          bytes += weight(*pair);
        }
        cuts.push_back(pair);
      }
      print_round(cuts.size() - 1,
                  [&](std::size_t piece, std::string& text) { format(cuts[piece], cuts[piece + 1], text); });
    }
    wait_for_writer();
  }

 private:
  static constexpr std::size_t pieces_per_worker = 8;
  static constexpr std::size_t piece_bytes = std::size_t{1} << 17;
  static constexpr std::size_t max_kept_piece_bytes = std::size_t{1} << 20;

  void print_round(std::size_t pieces, const PieceFormat& format);
  void write_behind(std::string& text);
  void wait_for_writer();

  OutputFile& file_;
  Runtime& runtime_;
  std::size_t pieces_in_round_;
  std::vector<std::string> pieces_;
  std::string round_;
  std::string writing_;
  Handle<void> writer_;
};

}  // namespace octad::apps
