#include "jobs/numeric/similarity.hpp"

#include <fmt/format.h>

#include <limits>

#include "cli/data_options.hpp"
#include "commands/command.hpp"
#include "io/printer.hpp"
#include "jobs/input/load.hpp"

namespace octad::apps {
namespace {

class SimilarityCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"similarity", "rank the pairs of rows of a table without a header by their cosine",
            "octad similarity --top 10 vectors.csv"};
  }

  Options options() override {
    return Options{{"top", 0, "N", "print only the N most similar",
                    [this](std::string_view text) { top_ = parse_number(text, 0); }}} +
           table_options(dialect_, false);
  }

 private:
  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    Matrix rows = load_matrix(files, runner, dialect_, {.without_names = Selection::Rest::all}, Missing::refused);
    Printer printer(output, runner.cluster().runtime());
    most_similar(runner, std::move(rows), top_, [&](std::span<const Similarity> pairs) {
      printer.print_each(pairs, [](const Similarity& pair, Printer& out) {
        std::array<char, 80> line;
        out << std::string_view(
            line.data(), fmt::format_to(line.data(), "{}\t{}\t{}\n", pair.first, pair.second, pair.cosine + 0.0));
      });
    });
  }

  std::uint64_t top_ = std::numeric_limits<std::uint64_t>::max();
  Dialect dialect_{.has_header = false};
};

}  // namespace

std::unique_ptr<Subcommand> similarity_command() { return std::make_unique<SimilarityCommand>(); }

}  // namespace octad::apps
