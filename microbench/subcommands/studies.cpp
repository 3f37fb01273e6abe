// The commands that measure studies: run, sweep, compare and paper.

#include <algorithm>
#include <octad/error.hpp>
#include <sstream>

#include "io/output_file.hpp"
#include "measure/bench.hpp"
#include "output/formats.hpp"
#include "output/page.hpp"
#include "study/paper.hpp"
#include "subcommands/subcommands.hpp"

namespace octad::microbench {
namespace {

class StudyCommand : public apps::Subcommand {
 public:
  apps::Options options() override { return workload_.options(); }

  apps::Options common_options() final {
    const auto set_repeats = [this](std::string_view text) {
      repeats_ = static_cast<unsigned>(apps::parse_number(text, 1, 100'000));
    };
    return {{"repeat", 0, "N", "runs for each point (default: 5)", set_repeats},
            format_option(format_),
            apps::file_option("report", 0, "also write a page of plots, in HTML", report_path_)};
  }

  int run(std::vector<std::string> operands) final {
    std::vector<Axis> axes;
    std::ranges::transform(operands, std::back_inserter(axes), Axis::parse);
    std::vector<Study> studies = plan(axes);
    apps::OutputFile report(report_path_);
    apps::OutputFile trace(trace_path_);

    Bench(repeats_).measure(studies);

    apps::OutputFile().write(formatted(studies, format_));
    if (report_path_) report.write(page_of(studies, description_of(Runtime().info()), command_line()));
    if (trace_path_) {
      std::ostringstream json;
      studies.front().points.front().measured.trace.write(json);
      trace.write(json.view());
    }
    report.commit();
    trace.commit();
    require_verified(studies);
    return 0;
  }

 protected:
  virtual std::vector<Study> plan(const std::vector<Axis>& axes) = 0;

  Workload workload_;
  std::optional<std::string> trace_path_;

 private:
  static void require_verified(const std::vector<Study>& studies) {
    for (const Study& study : studies) {
      for (const Point& point : study.points) {
        if (!point.measured.verified) throw Error("a result differs from the serial computation's");
      }
    }
  }

  unsigned repeats_ = 5;
  Format format_ = Format::table;
  std::optional<std::string> report_path_;
};

class RunOne final : public StudyCommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"run", "measure one workload, and say what limits it", "octad-microbench run --preset sort --grouping sort",
            ""};
  }
  apps::Options options() override {
    apps::Options all = workload_.options();
    all.push_back(apps::file_option("trace", 0, "write a Chrome trace of the median run", trace_path_));
    return all;
  }
  std::vector<Study> plan(const std::vector<Axis>& /*axes*/) override {
    workload_.settings.run.trace = trace_path_.has_value();
    return {Study("One workload", workload_, {})};
  }
};

class SweepAxes final : public StudyCommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"sweep", "measure every combination of some options' values",
            "octad-microbench sweep --input-size 64M fan-in=1,8,512 workers=1,2 --report sweep.html",
            "NAME=V1,V2,... ..."};
  }
  std::vector<Study> plan(const std::vector<Axis>& axes) override {
    if (axes.empty()) throw Error("sweep needs something to sweep, such as fan-in=1,8,512");
    return {Study("Sweep", workload_, axes)};
  }
};

class Compare final : public StudyCommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"compare", "measure each point under hash, sort and auto",
            "octad-microbench compare skew=0,1.1 fan-in=1,8,512 --report compare.html", "[NAME=V1,V2,... ...]"};
  }
  apps::Options options() override {
    apps::Options all = workload_.options();
    std::erase_if(all, [](const apps::Option& option) { return option.name == "grouping"; });
    return all;
  }
  std::vector<Study> plan(const std::vector<Axis>& axes) override {
    return {Study::comparing("Hash or sort", workload_, axes)};
  }
};

class Paper final : public StudyCommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"paper", "repeat the Cell paper's sweeps, breakdowns and scaling",
            "octad-microbench paper --report paper.html", ""};
  }
  apps::Options options() override {
    constexpr std::array names{"input-size", "workers", "grouping", "local-store"};
    workload_.set("grouping", "sort");
    apps::Options all = workload_.options();
    std::erase_if(all, [&](const apps::Option& option) { return std::ranges::count(names, option.name) == 0; });
    return all;
  }
  std::vector<Study> plan(const std::vector<Axis>& /*axes*/) override {
    return paper_studies(workload_, Runtime(workload_.settings.runtime).workers());
  }
};

}  // namespace

std::unique_ptr<apps::Subcommand> run_command() { return std::make_unique<RunOne>(); }
std::unique_ptr<apps::Subcommand> sweep_command() { return std::make_unique<SweepAxes>(); }
std::unique_ptr<apps::Subcommand> compare_command() { return std::make_unique<Compare>(); }
std::unique_ptr<apps::Subcommand> paper_command() { return std::make_unique<Paper>(); }

}  // namespace octad::microbench
