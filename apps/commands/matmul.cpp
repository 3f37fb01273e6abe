#include <fmt/format.h>

#include "cli/data_options.hpp"
#include "commands/command.hpp"
#include "io/parallel_printer.hpp"
#include "jobs/input/load.hpp"
#include "jobs/numeric/products.hpp"

namespace octad::apps {
namespace {

class MatmulCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"matmul", "multiply two matrices, each a table without a header", "octad matmul a.csv b.csv -o product.csv",
            "A B"};
  }

  Options options() override { return table_options(dialect_, false); }

 private:
  std::vector<std::string> files_among(std::vector<std::string> operands) override {
    if (operands.size() != 2) throw Error("matmul needs two files, A and B");
    return operands;
  }

  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    const auto load = [&](std::size_t file) {
      Matrix matrix =
          load_matrix(files.only(file), runner, dialect_, {.without_names = Selection::Rest::all}, Missing::refused);
      if (matrix.rows() == 0) throw Error(files.name(file) + ": there are no rows");
      return matrix;
    };
    const Matrix left = load(0);
    const Matrix right = transposed(load(1));
    if (left.columns != right.columns) {
      throw Error(fmt::format("{} has {} columns, but {} has {} rows", files.name(0), left.columns, files.name(1),
                              right.columns));
    }
    ParallelPrinter printer(output, runner.cluster().runtime(), runner.memory());
    multiply_rows(runner, left, right, Wanted::all, [&](const Band& band) {
      const std::size_t piece_rows = 4096 / band.cells.columns + 1;
      runner.end_steps();
      printer.print_pieces((band.cells.rows() + piece_rows - 1) / piece_rows, [&](std::size_t piece,
                                                                                  std::string& text) {
        for (std::size_t row = piece * piece_rows; row < std::min((piece + 1) * piece_rows, band.cells.rows()); ++row)
          append_row(text, band.cells.row(row));
      });
    });
  }

  Dialect dialect_{.has_header = false};
};

}  // namespace

std::unique_ptr<Subcommand> matmul_command() { return std::make_unique<MatmulCommand>(); }

}  // namespace octad::apps
