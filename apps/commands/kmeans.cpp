#include <fmt/format.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/data_options.hpp"
#include "commands/command.hpp"
#include "io/messages.hpp"
#include "jobs/input/load.hpp"
#include "jobs/numeric/clustering.hpp"

namespace octad::apps {
namespace {

Matrix rows_of(const Matrix& points, const std::vector<std::size_t>& rows) {
  Matrix chosen{points.columns};
  for (const std::size_t row : rows) {
    if (row >= points.rows())
      throw Error(fmt::format("--init-rows: there is no row {} among {}, counted from 0", row, points.rows()));
    for (const double cell : points.row(row)) {
      if (std::isnan(cell)) throw Error(fmt::format("--init-rows: row {} has a missing value", row));
      chosen.cells.push_back(cell);
    }
  }
  return chosen;
}

class KmeansCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"kmeans", "cluster the rows of a table by Lloyd's method",
            "octad kmeans -k 3 --columns length,width flowers.csv"};
  }

  Options options() override {
    const auto set_rows = [this](std::string_view text) {
      for (const std::string& row : split_list(text)) first_rows_.push_back(parse_number(row, 0));
    };
    return Options{{"clusters", 'k', "N", "how many",
                    [this](std::string_view text) { count_ = parse_number(text, 1, INT32_MAX); }},
                   {"columns", 0, "COL,...", "the coordinates (default: the columns that hold numbers)",
                    [this](std::string_view text) { columns_ = split_list(text); }},
                   {"init-rows", 0, "I,J...", "start from these rows, counted from 0", set_rows},
                   {"seed", 0, "S", "or from k-means++ with this seed (default: 0)",
                    [this](std::string_view text) { seed_ = parse_number(text, 0); }},
                   {"max-iterations", 0, "N", "stop even if points still move (default: 10000)",
                    [this](std::string_view text) { max_iterations_ = parse_number(text, 1); }}} +
           table_options(dialect_);
  }

 private:
  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    if (count_ == 0) throw Error("kmeans needs -k N");
    if (!first_rows_.empty() && seed_) throw Error("--init-rows and --seed do not go together");
    if (!first_rows_.empty() && first_rows_.size() != count_)
      throw Error(fmt::format("--init-rows names {} rows, but -k is {}", first_rows_.size(), count_));
    Matrix points = load_matrix(files, runner, dialect_, {columns_, Selection::Rest::numeric}, Missing::as_nan);
    Matrix centres = rows_of(points, first_rows_);

    const std::size_t all_rows = points.rows();
    drop_incomplete_rows(points);
    if (points.rows() != all_rows)
      complain(fmt::format("warning: rows with a missing value were left out: {}", all_rows - points.rows()));
    if (count_ > points.rows()) throw Error(fmt::format("-k {} is more than the {} rows", count_, points.rows()));
    if (first_rows_.empty())
      centres = rows_of(points, seed_rows(runner.cluster().runtime(), points, count_, seed_.value_or(0)));

    const Clustering found = cluster(runner, points, std::move(centres), max_iterations_);
    nlohmann::ordered_json json{{"inertia", found.inertia}, {"iterations", found.iterations}, {"sizes", found.sizes}};
    for (std::size_t centre = 0; centre < count_; ++centre) json["centers"].push_back(found.centres.row(centre));
    print_json(output, json);
  }

  std::size_t count_ = 0;
  std::vector<std::string> columns_;
  std::vector<std::size_t> first_rows_;
  std::optional<std::uint64_t> seed_;
  std::uint64_t max_iterations_ = 10'000;
  Dialect dialect_;
};

}  // namespace

std::unique_ptr<Subcommand> kmeans_command() { return std::make_unique<KmeansCommand>(); }

}  // namespace octad::apps
