#include "study/study.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <octad/error.hpp>

namespace octad::microbench {
namespace {

constexpr std::size_t most_points = 100'000;

std::vector<Point> combinations(const std::vector<Axis>& axes, const Workload& base) {
  std::vector<Point> points{{base, {}}};
  for (const Axis& axis : axes) {
    if (std::ranges::count(axes, axis.name, &Axis::name) > 1) throw Error(axis.name + ": swept twice");
    if (points.size() * axis.values.size() > most_points) throw Error(fmt::format("over {} points", most_points));
    for (const Point& point : std::exchange(points, {})) {
      for (const std::string& value : axis.values) points.emplace_back(point).values.push_back(value);
    }
  }
  return points;
}

std::string shared_options(const std::vector<Point>& points) {
  std::vector<std::string> shared = points.front().workload.as_options();
  for (const Point& point : points) {
    const std::vector<std::string> own = point.workload.as_options();
    std::erase_if(shared, [&](const std::string& option) { return std::ranges::count(own, option) == 0; });
  }
  return fmt::format("{}", fmt::join(shared, " "));
}

}  // namespace

Axis Axis::parse(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw Error(fmt::format("{}: expected NAME=V1,V2,...", text));
  return {std::string(text.substr(0, equals)), apps::split_list(text.substr(equals + 1))};
}

Study::Study(std::string name, Workload workload, std::vector<Axis> swept)
    : title(std::move(name)), base(std::move(workload)), axes(std::move(swept)), points(combinations(axes, base)) {
  for (Point& point : points) {
    for (std::size_t i = 0; i < axes.size(); ++i) point.workload.set(axes[i].name, point.values[i]);
    point.workload.require_fit();
  }
  fixed = shared_options(points);
}

Study Study::comparing(std::string name, const Workload& workload, std::vector<Axis> swept) {
  swept.push_back({"grouping", {"hash", "sort", "auto"}});
  Study study(std::move(name), workload, std::move(swept));
  study.compares = true;
  return study;
}

}  // namespace octad::microbench
