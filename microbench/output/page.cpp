#include "output/page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "output/canvas.hpp"
#include "output/charts.hpp"
#include "output/table.hpp"
#include "study/verdicts.hpp"
#include "synthetic/calibration.hpp"

namespace octad::microbench {
namespace {

constexpr std::string_view style = R"(
body { font: 15px/1.45 sans-serif; color: #222; background: white; max-width: 1260px; margin: 2em auto; padding: 0 1em }
svg { max-width: 100%; height: auto; vertical-align: top; margin: 0 12px 12px 0 }
h2 { border-top: 1px solid #ddd; padding-top: .7em; margin-bottom: 0 }
details { overflow-x: auto }
table { border-collapse: collapse; font-size: 13px }
td, th { padding: 2px 9px; text-align: right; white-space: nowrap }
tr:nth-child(even) { background: #f3f3f3 }
)";
constexpr std::size_t most_series = 8;
constexpr std::size_t most_bars = 40;

std::string axis_title(const Axis& axis) {
  static const std::map<std::string, std::string> units{{"map-intensity", "cycles a byte"},
                                                        {"reduce-intensity", "cycles a byte"},
                                                        {"fan-out", "bytes of keys a byte of input"},
                                                        {"fan-in", "values a key"},
                                                        {"input-size", "bytes"},
                                                        {"local-store", "bytes"},
                                                        {"memory", "bytes"},
                                                        {"value-size", "bytes"},
                                                        {"skew", "Zipf exponent"}};
  return units.contains(axis.name) ? fmt::format("{} ({})", axis.name, units.at(axis.name)) : axis.name;
}

/// Names a point by the axes that `shown` accepts.
std::string label_of(const Study& study, const Point& point, auto shown) {
  std::vector<std::string> parts;
  for (std::size_t i = 0; i < study.axes.size(); ++i) {
    const std::string& name = study.axes[i].name;
    const std::string& value = point.values[i];
    if (!shown(i)) continue;
    if (name == "local-store") {
      parts.push_back(value == "none" ? "default" : "strict " + value);
    } else {
      constexpr std::array self_evident{"backend", "grouping", "merge", "point", "preset"};
      const bool speaks_for_itself = std::ranges::count(self_evident, name) != 0;
      parts.push_back(speaks_for_itself ? value : fmt::format("{} {}", name, value));
    }
  }
  return fmt::format("{}", fmt::join(parts, ", "));
}

// Chooses the axis to plot along: the workers if they are swept, and otherwise the axis with the most values.
std::size_t main_axis(const Study& study) {
  const auto swept = std::span(study.axes).first(study.axes.size() - (study.compares ? 1 : 0));
  const auto weight = [](const Axis& axis) { return std::pair(axis.name == "workers", axis.values.size()); };
  return static_cast<std::size_t>(std::ranges::max_element(swept, {}, weight) - swept.begin());
}

LineChart time_chart(const Study& study, std::size_t along) {
  const Axis& axis = study.axes[along];
  LineChart chart{"Time by " + axis.name, axis_title(axis), "median time (ms), with the spread", axis.values};
  std::size_t stride = 1;
  for (std::size_t later = along + 1; later < study.axes.size(); ++later) stride *= study.axes[later].values.size();
  for (std::size_t first = 0; first < study.points.size(); ++first) {
    if (first / stride % axis.values.size() != 0) continue;
    auto& line = chart.series.emplace_back();
    line.name = label_of(study, study.points[first], [&](std::size_t i) { return i != along; });
    for (std::size_t tick = 0; tick < axis.values.size(); ++tick) {
      const Measurement& measured = study.points[first + tick * stride].measured;
      line.samples.push_back({1e3 * measured.stats.seconds, 1e3 * measured.low_seconds, 1e3 * measured.high_seconds});
    }
  }
  return chart;
}

LineChart as_speed_up(LineChart chart) {
  chart.title = "Speed-up by workers";
  chart.y_name = fmt::format("speed-up over {} (×)", chart.ticks.front());
  for (LineChart::Series& line : chart.series) {
    const double base = line.samples.front().value;
    for (auto& sample : line.samples) sample = {base / sample.value, base / sample.most, base / sample.least};
  }
  return chart;
}

std::string line_charts(const Study& study) {
  if (study.axes.size() == (study.compares ? 1 : 0)) return "";
  const std::size_t along = main_axis(study);
  if (study.axes[along].name == "preset" || study.axes[along].name == "point") return "";
  const LineChart all =
      study.axes[along].name == "workers" ? as_speed_up(time_chart(study, along)) : time_chart(study, along);
  const std::size_t step = study.compares && all.series.size() > 3 ? 3 : most_series;
  std::string charts;
  for (std::size_t first = 0; first < all.series.size(); first += step) {
    LineChart part{all.title, all.x_name, all.y_name, all.ticks};
    for (std::size_t i = first; i < std::min(first + step, all.series.size()); ++i)
      part.series.push_back(all.series[i]);
    if (all.series.size() > step && study.compares) {  // Its lines differ only in the last word of their names.
      const std::size_t shared = part.series.front().name.rfind(", ");
      part.title += ": " + part.series.front().name.substr(0, shared);
      for (LineChart::Series& line : part.series) line.name.erase(0, shared + 2);
    } else if (all.series.size() > step) {
      part.title += fmt::format(", part {}", first / step + 1);
    }
    charts += part.svg();
  }
  return charts;
}

std::string breakdown_chart(const Study& study) {
  if (study.points.size() > (study.compares ? most_bars / 2 : most_bars)) return "";
  BreakdownChart chart{study.title + ": where the time goes"};
  for (const Point& point : study.points) {
    const Stats& stats = point.measured.stats;
    chart.bars.push_back(
        {label_of(study, point, [](std::size_t) { return true; }), time_text(stats.seconds), stats.breakdown});
  }
  return chart.svg();
}

// Draws maps over the last two axes before the grouping, one map for each combination of the other axes' values.
std::string winner_maps(const Study& study) {
  const std::size_t swept = study.axes.size() - 1;
  const Axis none{"", {""}};
  const Axis& rows = swept >= 2 ? study.axes[swept - 2] : none;
  const Axis& columns = swept >= 1 ? study.axes[swept - 1] : none;
  WinnerMap map{"", axis_title(rows), axis_title(columns), rows.values, columns.values};
  std::string charts;
  for (const GroupingComparison& comparison : comparisons_of(study)) {
    map.cells.push_back({std::string(comparison.winner()), comparison.margin(),
                         fmt::format("auto {:+.0f}%", 100 * comparison.auto_gap())});
    if (map.cells.size() < rows.values.size() * columns.values.size()) continue;
    map.title = "Hash or sort? " + label_of(study, comparison.hash, [&](std::size_t i) { return i + 2 < swept; });
    charts += map.svg();
    map.cells.clear();
  }
  return charts;
}

std::string html_of(const Table& table) {
  std::string html = "<table>\n";
  for (const auto& row : table) {
    html += "<tr>";
    for (const std::string& cell : row)
      html += fmt::format("<{0}>{1}</{0}>", &row == table.data() ? "th" : "td", escaped(cell));
    html += "</tr>\n";
  }
  return html + "</table>";
}

std::string section_of(const Study& study) {
  return fmt::format(
      "<h2>{}</h2>\n<p>{} "
      "<br><code>{}</code></p>\n<p><strong>{}</strong></p>\n{}{}{}<details><summary>Figures</summary>{}</details>\n",
      escaped(study.title), escaped(study.remark), escaped(study.fixed), escaped(verdict_of(study)),
      study.compares ? winner_maps(study) : "", line_charts(study), breakdown_chart(study), html_of(table_of(study)));
}

}  // namespace

std::string description_of(const RuntimeInfo& machine) {
  std::string text =
      fmt::format("{}; {:.1f} GHz as measured; {}", machine.topology, cycles_per_second() / 1e9, machine.simd);
  for (const auto& backend : machine.backends) {
    if (backend.available) text += fmt::format("; {}: {}", apps::name_of(backend.backend), backend.detail);
  }
  return text;
}

std::string page_around(std::string_view sections, std::string_view machine, std::string_view command) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang='en'>\n<meta charset='utf-8'>\n<meta name='viewport' content='width=device-width'>\n"
      "<title>octad micro-benchmarks</title>\n<style>{}</style>\n<h1>octad micro-benchmarks</h1>\n"
      "<p>Machine: {}<br>Command: <code>{}</code></p>\n{}</html>\n",
      style, escaped(machine), escaped(command), sections);
}

std::string page_of(std::span<const Study> studies, std::string_view machine, std::string_view command) {
  std::string sections;
  for (const Study& study : studies) sections += section_of(study);
  return page_around(sections, machine, command);
}

}  // namespace octad::microbench
