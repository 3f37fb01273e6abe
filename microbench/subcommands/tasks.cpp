#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "cli/settings.hpp"
#include "io/output_file.hpp"
#include "output/charts.hpp"
#include "output/formats.hpp"
#include "output/page.hpp"
#include "output/table.hpp"
#include "subcommands/subcommands.hpp"
#include "tasks/efficiency.hpp"
#include "tasks/task_graphs.hpp"

namespace octad::microbench {
namespace {

std::string nanoseconds_text(double nanoseconds) { return fmt::format("{:.0f} ns", nanoseconds); }

std::string verdict_on(const EfficiencyCurve& curve) {
  const std::optional<double> smallest = curve.smallest_efficient_task();
  if (!smallest) return "more than " + nanoseconds_text(curve.points.back().task_nanoseconds);
  const bool below_sweep = *smallest == curve.points.front().task_nanoseconds;
  return (below_sweep ? "at most " : "") + nanoseconds_text(*smallest);
}

class TasksCommand final : public apps::Subcommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"tasks", "sweep the size of a task, and find the smallest that keeps half of the workers' time useful",
            "octad-microbench tasks --workers 2 --report tasks.html", ""};
  }

  apps::Options options() override {
    using Text = std::string_view;
    apps::Options all = settings_.job_options();
    std::erase_if(all, [](const apps::Option& option) { return option.name != "workers"; });
    return all +
           apps::Options{
               {"sizes", 0, "NS,...", "of a task, in nanoseconds (default: from 16 to 65536, doubling)",
                [this](Text text) { set_sizes(text); }},
               {"time", 0, "MS", "of work for each worker in a run (default: 10)",
                [this](Text text) { sweep_.milliseconds = static_cast<double>(apps::parse_number(text, 1, 10'000)); }},
               {"repeat", 0, "N", "runs for each point (default: 5)",
                [this](Text text) { sweep_.repeats = static_cast<unsigned>(apps::parse_number(text, 1, 100'000)); }},
               format_option(format_),
               apps::file_option("report", 0, "also write a page with the plot, in HTML", report_path_)};
  }

  int run(std::vector<std::string> /*operands*/) override {
    apps::OutputFile report(report_path_);
    Runtime runtime(settings_.runtime);
    std::vector<EfficiencyCurve> curves;
    for (const TaskShape shape : {TaskShape::independent, TaskShape::stencil, TaskShape::recursion})
      curves.push_back(sweep_.measure(runtime, shape));
    apps::OutputFile().write(format_ == Format::table ? readable(curves)
                                                      : formatted(rows_of(curves, runtime), format_));
    if (report_path_) report.write(page_around(section_on(curves), description_of(runtime.info()), command_line()));
    report.commit();
    return 0;
  }

 private:
  void set_sizes(std::string_view text) {
    sweep_.sizes.clear();
    for (const std::string& part : apps::split_list(text))
      sweep_.sizes.push_back(static_cast<double>(apps::parse_number(part, 1, 100'000'000)));
    if (sweep_.sizes.empty()) throw std::invalid_argument("it needs at least one size");
    std::ranges::sort(sweep_.sizes);
    sweep_.sizes.erase(std::unique(sweep_.sizes.begin(), sweep_.sizes.end()), sweep_.sizes.end());
  }

  static nlohmann::ordered_json rows_of(const std::vector<EfficiencyCurve>& curves, const Runtime& runtime) {
    auto rows = nlohmann::ordered_json::array();
    for (const EfficiencyCurve& curve : curves) {
      const std::optional<double> smallest = curve.smallest_efficient_task();
      for (const EfficiencyCurve::Point& point : curve.points) {
        rows.push_back({{"shape", curve.name},
                        {"workers", runtime.workers()},
                        {"tasks", point.tasks},
                        {"task_nanoseconds", point.task_nanoseconds},
                        {"efficiency", point.efficiency},
                        {"min_efficiency", point.least_efficiency},
                        {"max_efficiency", point.most_efficiency},
                        {"half_efficient_nanoseconds", smallest ? nlohmann::ordered_json(*smallest) : nullptr}});
      }
    }
    return rows;
  }

  [[nodiscard]] std::string readable(const std::vector<EfficiencyCurve>& curves) const {
    Table table{{"task"}};
    for (const double size : sweep_.sizes) table.push_back({nanoseconds_text(size)});
    table.push_back({"keeps half"});
    for (const EfficiencyCurve& curve : curves) {
      table.front().emplace_back(curve.name);
      for (std::size_t i = 0; i < curve.points.size(); ++i)
        table[i + 1].push_back(fmt::format("{:.0f}%", 100 * curve.points[i].efficiency));
      table.back().push_back(verdict_on(curve));
    }
    return aligned(table);
  }

  [[nodiscard]] std::string section_on(const std::vector<EfficiencyCurve>& curves) const {
    LineChart chart{"Efficiency by the size of a task", "task (ns)", "median efficiency (%), with the spread", {}};
    for (const double size : sweep_.sizes) chart.ticks.push_back(fmt::format("{:.0f}", size));
    std::string verdicts;
    for (const EfficiencyCurve& curve : curves) {
      LineChart::Series& line = chart.series.emplace_back(LineChart::Series{std::string(curve.name)});
      for (const EfficiencyCurve::Point& point : curve.points)
        line.samples.push_back({100 * point.efficiency, 100 * point.least_efficiency, 100 * point.most_efficiency});
      verdicts += fmt::format("<li>{}: {}</li>\n", curve.name, verdict_on(curve));
    }
    return fmt::format(
        "<h2>Tasks</h2>\n{}\n<p>The smallest task that keeps half of the efficiency:</p>\n<ul>\n{}</ul>\n", chart.svg(),
        verdicts);
  }

  apps::Settings settings_;
  EfficiencySweep sweep_;
  Format format_ = Format::table;
  std::optional<std::string> report_path_;
};

}  // namespace

std::unique_ptr<apps::Subcommand> tasks_command() { return std::make_unique<TasksCommand>(); }

}  // namespace octad::microbench
