#include "io/parallel_printer.hpp"

#include <algorithm>
#include <utility>

namespace octad::apps {

ParallelPrinter::ParallelPrinter(OutputFile& file, Runtime& runtime, std::size_t memory)
    : file_(file), runtime_(runtime), pieces_in_round_(pieces_per_worker * runtime.workers()) {
  // A round gets only a sixteenth of the memory: its text is held three times, and may be longer than its pairs.
  if (memory != 0) pieces_in_round_ = std::min(pieces_in_round_, memory / 16 / piece_bytes);
}

void ParallelPrinter::print_pieces(std::size_t pieces, const PieceFormat& format) {
  for (std::size_t first = 0; first < pieces; first += pieces_in_round_) {
    print_round(std::min(pieces_in_round_, pieces - first),
                [&](std::size_t piece, std::string& text) { format(first + piece, text); });
  }
  wait_for_writer();
}

void ParallelPrinter::print_round(std::size_t pieces, const PieceFormat& format) {
  pieces_.resize(pieces);
  parallel_for(runtime_, pieces,
               [&](std::size_t piece) {
                 // The string moves to the stack, because in the vector it shares a cache line with other workers'.
                 std::string text = std::move(pieces_[piece]);
                 text.clear();
                 format(piece, text);
                 pieces_[piece] = std::move(text);
               },
               {.grain = 1});
  for (std::string& text : pieces_) {
    round_ += text;
    // A long piece gives its memory back, or in time every piece would keep that much.
    if (text.size() > max_kept_piece_bytes) std::string().swap(text);
  }
  if (!round_.empty()) write_behind(round_);
}

void ParallelPrinter::write_behind(std::string& text) {
  wait_for_writer();
  writing_.swap(text);
  writer_ = spawn(runtime_, [this] { file_.write(writing_); });
}

void ParallelPrinter::wait_for_writer() {
  if (!writing_.empty()) writer_.get();
  writing_.clear();
}

}  // namespace octad::apps
