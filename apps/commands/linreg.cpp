#include <nlohmann/json.hpp>

#include "cli/data_options.hpp"
#include "commands/command.hpp"
#include "jobs/input/load.hpp"
#include "jobs/numeric/regression.hpp"

namespace octad::apps {
namespace {

class LinregCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"linreg", "fit a straight line through two columns of a table",
            "octad linreg -x height -y weight people.csv"};
  }

  Options options() override {
    return Options{
               {"x-column", 'x', "COL", "the column that explains", [this](std::string_view name) { x_ = name; }},
               {"y-column", 'y', "COL", "the column to be explained", [this](std::string_view name) { y_ = name; }}} +
           table_options(dialect_);
  }

 private:
  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    if (!x_ || !y_) throw Error("linreg needs -x COL and -y COL");
    Matrix points = load_matrix(files, runner, dialect_, {{*x_, *y_}}, Missing::as_nan);
    drop_incomplete_rows(points);
    const Line line = fit_line(runner, points);
    print_json(output, {{"n", points.rows()}, {"slope", line.slope}, {"intercept", line.intercept}, {"r2", line.r2}});
  }

  std::optional<std::string> x_;
  std::optional<std::string> y_;
  Dialect dialect_;
};

}  // namespace

std::unique_ptr<Subcommand> linreg_command() { return std::make_unique<LinregCommand>(); }

}  // namespace octad::apps
