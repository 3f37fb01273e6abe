#include "io/parallel_printer.hpp"

namespace octad::apps {
namespace {

// A piece that is held up keeps all later ones from being written. That grows likelier with the workers, and each of
// them needs room to go on meanwhile.
std::size_t pieces_in_flight(std::size_t workers) { return workers * std::clamp<std::size_t>(workers, 4, 32); }

}  // namespace

ParallelPrinter::ParallelPrinter(OutputFile& file, Runtime& runtime, std::size_t memory)
    : file_(file),
      runtime_(runtime),
      most_in_flight_(
          std::clamp<std::size_t>(memory / 32 / Printer::usual_bytes, 1, pieces_in_flight(runtime.workers()))) {}

void ParallelPrinter::print_pieces(std::size_t pieces, const std::function<void(std::size_t, std::string&)>& format) {
  std::size_t next = 0;
  print_texts([&] { return next != pieces ? std::optional(next++) : std::nullopt; }, format);
}

}  // namespace octad::apps
