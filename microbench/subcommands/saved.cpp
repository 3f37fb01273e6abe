// The commands that read saved points: report and diff.

#include "study/saved.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <octad/error.hpp>

#include "io/output_file.hpp"
#include "output/page.hpp"
#include "output/table.hpp"
#include "study/verdicts.hpp"
#include "subcommands/subcommands.hpp"

namespace octad::microbench {
namespace {

std::string machine_of(const std::vector<SavedPoint>& points) {
  return points.front().machine.empty() ? "not recorded" : points.front().machine;
}

class Report final : public apps::Subcommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"report", "show and plot saved points, also those of octad::compare",
            "octad-microbench report points.json --report page.html", "FILE.json"};
  }
  apps::Options options() override {
    return {apps::file_option("report", 0, "write a page of plots, in HTML", page_path_)};
  }

  int run(std::vector<std::string> operands) override {
    if (operands.size() != 1) throw Error("report needs one file of points");
    if (std::error_code ignored; page_path_ && std::filesystem::equivalent(*page_path_, operands[0], ignored))
      throw Error(*page_path_ + ": the page would replace the points");
    const std::vector<SavedPoint> points = load_points(operands[0]);
    const std::vector<Study> studies = studies_of(points);
    apps::OutputFile page(page_path_);
    if (page_path_) page.write(page_of(studies, machine_of(points), command_line()));
    page.commit();
    for (const Study& study : studies)
      apps::OutputFile().write(
          fmt::format("== {}\n{}\n\n{}\n{}\n", study.title, study.fixed, aligned(table_of(study)), verdict_of(study)));
    return 0;
  }

 private:
  std::optional<std::string> page_path_;
};

// Points are matched by the options that vary within a file. The others may differ, since that is often the change
// whose effect is wanted.
class Diff final : public apps::Subcommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"diff", "say how each saved point has changed", "octad-microbench diff old.json new.json",
            "OLD.json NEW.json"};
  }
  apps::Options options() override { return {}; }

  int run(std::vector<std::string> operands) override {
    if (operands.size() != 2) throw Error("diff needs two files of points");
    std::vector<SavedPoint> before = load_points(operands[0]);
    const std::vector<SavedPoint> after = load_points(operands[1]);
    names_ = varied_options(before);
    std::ranges::copy_if(varied_options(after), std::back_inserter(names_),
                         [&](const std::string& name) { return !is_varied(name); });
    std::vector<std::string> changed = varied_options(std::array{before.front(), after.front()});
    std::erase_if(changed, [&](const std::string& name) { return is_varied(name); });
    const std::string text = heading("old", before, changed) + heading("new", after, changed);

    Table table{{"point", "old", "spread", "new", "spread", "change", "verdict"}};
    for (const SavedPoint& point : after) {
      const auto old =
          std::ranges::find(before, label_of(point), [&](const SavedPoint& other) { return label_of(other); });
      table.push_back(row_of(point, old != before.end() ? &old->measured : nullptr, &point.measured));
      if (old != before.end()) before.erase(old);
    }
    for (const SavedPoint& point : before) table.push_back(row_of(point, &point.measured, nullptr));
    apps::OutputFile().write(text + '\n' + aligned(table));
    return 0;
  }

 private:
  [[nodiscard]] bool is_varied(const std::string& name) const { return std::ranges::count(names_, name) != 0; }

  static std::string heading(std::string_view side, const std::vector<SavedPoint>& points,
                             std::span<const std::string> changed) {
    return fmt::format("{}: {}{}{}\n", side, machine_of(points), changed.empty() ? "" : "; ",
                       options_text(points.front(), changed));
  }

  [[nodiscard]] std::string label_of(const SavedPoint& point) const {
    return (point.study.empty() ? "" : point.study + ": ") + options_text(point, names_);
  }

  [[nodiscard]] Table::value_type row_of(const SavedPoint& point, const Measurement* before,
                                         const Measurement* after) const {
    Table::value_type row{label_of(point)};
    for (const Measurement* side : {before, after}) {
      row.push_back(side != nullptr ? time_text(side->stats.seconds) : "");
      row.push_back(side != nullptr ? spread_of(*side) : "");
    }
    if (before == nullptr || after == nullptr) {
      row.insert(row.end(), {"", before == nullptr ? "only new" : "only old"});
    } else {
      row.push_back(fmt::format("{:+.1f}%", 100 * (after->stats.seconds / before->stats.seconds - 1)));
      row.emplace_back(change_between(*before, *after));
    }
    return row;
  }

  std::vector<std::string> names_;
};

}  // namespace

std::unique_ptr<apps::Subcommand> report_command() { return std::make_unique<Report>(); }
std::unique_ptr<apps::Subcommand> diff_command() { return std::make_unique<Diff>(); }

}  // namespace octad::microbench
