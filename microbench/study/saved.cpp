#include "study/saved.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <octad/error.hpp>
#include <set>
#include <system_error>

namespace octad::microbench {
namespace {

using Json = nlohmann::ordered_json;

std::string text_of(const Json& value) {
  return value.is_string() ? value.get<std::string>() : fmt::format("{}", value.get<double>());
}

std::map<std::string, std::string> options_in(Json row) {
  std::map<std::string, std::string> options{{"grouping", row.at("requested_grouping")},
                                             {"workers", text_of(row.at("workers"))},
                                             {"backend", row.at("backend")}};
  if (!row.contains("fan_in")) return options;
  // Release 0.1.0 had only these values.
  const Json defaults{{"input_order", "random"}, {"key", "bytes16"}, {"value_size", 8},
                      {"combine", "yes"},        {"memory", 0},      {"requested_partitions", row.at("partitions")}};
  for (const auto& [name, value] : defaults.items()) row.emplace(name, Json(value));
  for (std::string name : {"map_intensity", "reduce_intensity", "fan_out", "fan_in", "skew", "input_order", "key",
                           "value_size", "combine", "order", "merge"}) {
    const std::string value = text_of(row.at(name));
    std::ranges::replace(name, '_', '-');
    options[name] = value;
  }
  const auto size_in = [&](const char* name) { return row.at(name) == 0 ? "none" : size_text(row.at(name)); };
  options["input-size"] = size_in("input_size");
  options["local-store"] = size_in("local_store");
  options["memory"] = size_in("memory");
  options["partitions"] = row.at("requested_partitions") == 0 ? "auto" : text_of(row.at("requested_partitions"));
  return options;
}

Measurement measurement_in(const Json& row) {
  const Json& shares = row.at("breakdown");
  Measurement measured{
      .stats = {.seconds = row.at("seconds"),
                .workers = row.at("workers"),
                .pairs = row.at("pairs"),
                .peak_bytes = row.at("peak_bytes"),
                .breakdown = {shares.at("map"), shares.at("partition"), shares.at("quick_sort"),
                              shares.at("merge_sort"), shares.at("reduce"), shares.at("transfer"), shares.at("idle")}},
      .least_seconds = row.at("min_seconds"),
      .most_seconds = row.at("max_seconds"),
      .repeats = row.at("repeats"),
      .verified = row.at("verified")};
  const Stats& stats = measured.stats;
  if (!(0 < measured.least_seconds && measured.least_seconds <= stats.seconds &&
        stats.seconds <= measured.most_seconds))
    throw Error("a point's seconds are not between its min_seconds and max_seconds, above 0");
  // With under ten runs the spread is all of them, as it is in a file that gives no other.
  const bool is_trimmed = measured.repeats >= 10;
  measured.low_seconds = is_trimmed ? row.value("low_seconds", measured.least_seconds) : measured.least_seconds;
  measured.high_seconds = is_trimmed ? row.value("high_seconds", measured.most_seconds) : measured.most_seconds;
  measured.low_seconds = std::clamp(measured.low_seconds, measured.least_seconds, stats.seconds);
  measured.high_seconds = std::clamp(measured.high_seconds, stats.seconds, measured.most_seconds);
  // Map's own work is not saved, but whether it was the most is.
  if (row.value("kind", "map") == "map") measured.map_alone_seconds = stats.seconds * stats.workers;
  return measured;
}

std::string value_of(const SavedPoint& point, const std::string& option) {
  const auto found = point.options.find(option);
  return found != point.options.end() ? found->second : "none";
}

/// Returns axes whose combinations are the points in their order, or none if there are no such axes.
std::optional<std::vector<Axis>> grid_of(std::span<const SavedPoint> points, std::span<const std::string> names) {
  std::vector<Axis> axes;
  std::size_t stride = points.size();
  for (const std::string& name : names) {
    std::vector<std::string>& values = axes.emplace_back(Axis{name, {}}).values;
    for (const SavedPoint& point : points) {
      if (std::ranges::count(values, value_of(point, name)) == 0) values.push_back(value_of(point, name));
    }
    if (stride % values.size() != 0) return std::nullopt;
    stride /= values.size();
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (value_of(points[i], name) != values[i / stride % values.size()]) return std::nullopt;
    }
  }
  return stride == 1 ? std::optional(axes) : std::nullopt;
}

bool come_in_threes(std::span<const SavedPoint> points) {
  constexpr std::array turns{"hash", "sort", "auto"};
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (value_of(points[i], "grouping") != turns.at(i % turns.size())) return false;
  }
  return points.size() % turns.size() == 0;
}

Study study_of(std::span<const SavedPoint> saved) {
  const bool compares = come_in_threes(saved);
  std::vector<std::string> names = varied_options(saved);
  std::vector<std::string> fixed;
  for (const auto& [name, value] : saved.front().options) {
    if (std::ranges::count(names, name) == 0 && value != "none") fixed.push_back(name);
  }
  const std::optional<std::vector<Axis>> grid = grid_of(saved, names);
  std::vector<Axis> axes = grid.value_or(std::vector<Axis>{{"point", {}}});
  if (!grid && compares) {
    std::erase(names, "grouping");
    axes.push_back({"grouping", {"hash", "sort", "auto"}});
  }
  std::vector<Point> points;
  for (const SavedPoint& point : saved) {
    if (!grid && (!compares || points.size() % 3 == 0)) {
      const std::string text = options_text(point, names);
      axes.front().values.push_back(text.empty() ? std::to_string(axes.front().values.size() + 1) : text);
    }
    std::vector<std::string>& values = points.emplace_back(Point{{}, {}, point.measured}).values;
    for (const Axis& axis : axes)
      values.push_back(axis.name == "point" ? axis.values.back() : value_of(point, axis.name));
  }
  const std::string& title = saved.front().study;
  Study study(!title.empty() ? title : compares ? "Hash or sort" : "Sweep", std::move(axes), std::move(points));
  study.fixed = options_text(saved.front(), fixed);
  study.compares = compares;
  return study;
}

}  // namespace

std::vector<SavedPoint> load_points(const std::string& path) {
  std::ifstream file(path);
  if (!file) throw Error(path + ": " + std::generic_category().message(errno));
  try {
    std::vector<SavedPoint> points;
    for (const Json& row : Json::parse(file).get<std::vector<Json>>()) {
      const std::string version = row.value("version", "");
      points.push_back({options_in(row), row.value("study", ""),
                        row.value("machine", "") + (version.empty() ? "" : "; octad " + version), measurement_in(row)});
    }
    if (points.empty()) throw Error("it is empty");
    return points;
  } catch (const std::exception& error) {
    throw Error(fmt::format("{}: these are not the points of run, sweep, compare or paper: {}", path, error.what()));
  }
}

std::vector<std::string> varied_options(std::span<const SavedPoint> points) {
  std::set<std::string> names;
  for (const SavedPoint& point : points) {
    for (const auto& [name, value] : point.options) names.insert(name);
  }
  std::multimap<std::size_t, std::string> by_changes;
  for (const std::string& name : names) {
    std::size_t changes = 0;
    for (std::size_t i = 1; i < points.size(); ++i)
      changes += value_of(points[i - 1], name) != value_of(points[i], name) ? 1U : 0U;
    if (changes != 0) by_changes.emplace(changes, name);
  }
  std::vector<std::string> varied;
  for (const auto& [changes, name] : by_changes) varied.push_back(name);
  return varied;
}

std::string options_text(const SavedPoint& point, std::span<const std::string> names) {
  std::vector<std::string> parts;
  for (const std::string& name : names) parts.push_back(fmt::format("--{} {}", name, value_of(point, name)));
  return fmt::format("{}", fmt::join(parts, " "));
}

std::vector<Study> studies_of(std::span<const SavedPoint> points) {
  std::vector<Study> studies;
  for (auto first = points.begin(); first != points.end();) {
    const auto last =
        std::find_if(first, points.end(), [&](const SavedPoint& point) { return point.study != first->study; });
    studies.push_back(study_of({std::exchange(first, last), last}));
  }
  return studies;
}

}  // namespace octad::microbench
