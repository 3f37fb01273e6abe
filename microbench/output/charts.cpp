#include "output/charts.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "cli/options.hpp"
#include "output/canvas.hpp"

namespace octad::microbench {
namespace {

using Anchor = Canvas::Anchor;
using Position = Canvas::Position;

// The colours are Okabe and Ito's, which colour-blind readers can tell apart.
constexpr std::array<std::string_view, 8> palette{"#0072B2", "#E69F00", "#009E73", "#CC79A7",
                                                  "#56B4E9", "#D55E00", "#BBBBBB", "#000000"};
constexpr std::string_view grid_colour = "#DDDDDD";
constexpr double chart_width = 560;
constexpr double top = 44;

/// Where an axis's ticks lie, from 0 to 1.
struct Scale {
  std::vector<double> places;
  std::string_view remark{};
};

double number_in(const std::string& tick) {
  try {
    return std::isdigit(tick.back()) != 0 ? apps::parse_real(tick, 0, HUGE_VAL)
                                          : static_cast<double>(apps::parse_size(tick));
  } catch (const std::invalid_argument&) {
    return NAN;
  }
}

// Chooses a linear scale if that leaves room for the labels, then a logarithmic one, and evenly spaced ticks if neither
// does.
Scale scale_for(const std::vector<std::string>& ticks) {
  constexpr double least_gap = 0.07;
  if (ticks.size() == 1) return {{0.5}};
  const auto placed = [&](auto position_of) {
    std::vector<double> places(ticks.size());
    for (std::size_t i = 0; i < ticks.size(); ++i) places[i] = position_of(i) - position_of(0);
    for (double& place : places) place /= position_of(ticks.size() - 1) - position_of(0);
    return places;
  };
  const auto roomy = [](const Scale& scale) {
    return std::ranges::adjacent_find(scale.places, [](double a, double b) { return !(b - a >= least_gap); }) ==
           scale.places.end();
  };
  if (Scale linear{placed([&](std::size_t i) { return number_in(ticks[i]); })}; roomy(linear)) return linear;
  Scale logarithmic{placed([&](std::size_t i) { return std::log(number_in(ticks[i])); }), ", log scale"};
  if (roomy(logarithmic)) return logarithmic;
  return {placed([](std::size_t i) { return static_cast<double>(i); }),
          std::isnan(number_in(ticks.back())) ? "" : ", not to scale"};
}

// Returns a step of 1, 2 or 5 times a power of ten, such that at most six steps reach `highest`.
double round_step(double highest) {
  const double power = std::pow(10, std::floor(std::log10(highest / 6)));
  for (const double factor : {1, 2, 5}) {
    if (6 * factor * power >= highest) return factor * power;
  }
  return 10 * power;
}

}  // namespace

std::string LineChart::svg() const {
  constexpr double left = 72;
  constexpr double right = chart_width - 20;
  constexpr double inset = 26;
  constexpr double bottom = 270;
  double highest = 1e-9;
  for (const Series& line : series) {
    for (const Sample& sample : line.samples) highest = std::max(highest, sample.most);
  }
  const double step = round_step(highest);
  const int steps = static_cast<int>(std::ceil(highest / step));
  const Scale scale = scale_for(ticks);
  const auto x_of = [&](std::size_t tick) { return std::lerp(left + inset, right - inset, scale.places[tick]); };
  const auto y_of = [&](double value) { return std::lerp(bottom, top, value / (steps * step)); };

  Canvas canvas(chart_width, title);
  for (int i = 0; i <= steps; ++i) {
    canvas.line({left, y_of(i * step)}, {right, y_of(i * step)}, i == 0 ? palette.back() : grid_colour);
    canvas.text({left - 6, y_of(i * step)}, fmt::format("{:g}", i * step), Anchor::end);
  }
  const std::size_t labelled = ticks.size() / 12 + 1;
  for (std::size_t tick = 0; tick < ticks.size(); ++tick) {
    canvas.line({x_of(tick), bottom}, {x_of(tick), bottom + 4}, palette.back());
    if (tick % labelled == 0) canvas.text({x_of(tick), bottom + 14}, ticks[tick]);
  }
  canvas.text({(left + right) / 2, bottom + 34}, x_name + std::string(scale.remark));
  canvas.upright_text({18, (top + bottom) / 2}, y_name);

  std::vector<Canvas::Key> legend;
  for (const Series& line : series) {
    const auto number = static_cast<std::size_t>(&line - series.data());
    const std::string_view colour = palette.at(number % palette.size());
    // Lines often coincide, as auto's does with the faster one's. So each is moved aside a little, and auto's is
    // dashed.
    const double aside = (static_cast<double>(number) - static_cast<double>(series.size() - 1) / 2) * 15 /
                         static_cast<double>(series.size());
    std::vector<Position> points;
    for (const Sample& sample : line.samples) {
      const Position at = points.emplace_back(Position{x_of(points.size()) + aside, y_of(sample.value)});
      canvas.line({at.x, y_of(sample.least)}, {at.x, y_of(sample.most)}, colour);
      canvas.dot(at, colour);
    }
    canvas.line(points, colour, 2, line.name.ends_with("auto"));
    if (!line.name.empty()) legend.push_back({line.name, colour});
  }
  return canvas.finish(bottom + 58, legend);
}

std::string BreakdownChart::svg() const {
  constexpr std::array names{"map", "partition", "quick-sort", "merge-sort", "reduce", "transfer", "idle"};
  constexpr double row_height = 24;
  double left = 30;
  for (const Bar& bar : bars) left = std::max(left, 20 + Canvas::width_of(bar.name));
  const double length = std::max(chart_width - left - 76, 280.0);
  const double bottom = top + row_height * static_cast<double>(bars.size());

  Canvas canvas(left + length + 76, title);
  for (int percent = 0; percent <= 100; percent += 25) {
    const double x = left + length * percent / 100;
    canvas.line({x, top - 4}, {x, bottom}, grid_colour);
    canvas.text({x, bottom + 10}, fmt::format("{}%", percent));
  }
  canvas.text({left + length / 2, bottom + 30}, "share of all workers' time");
  double y = top;
  for (const Bar& bar : bars) {
    const auto& [map, partition, quick_sort, merge_sort, reduce, transfer, idle] = bar.shares;
    const auto* colour = palette.begin();
    double x = left;
    for (const double share : {map, partition, quick_sort, merge_sort, reduce, transfer, idle}) {
      canvas.box({std::exchange(x, x + share * length), y}, share * length, row_height - 6, *colour++);
    }
    canvas.text({left - 6, y + 9}, bar.name, Anchor::end);
    canvas.text({left + length + 6, y + 9}, bar.remark, Anchor::start);
    y += row_height;
  }
  std::vector<Canvas::Key> legend;
  legend.reserve(names.size());
  for (const char* name : names) legend.push_back({name, palette.at(legend.size())});
  return canvas.finish(bottom + 54, legend);
}

std::string WinnerMap::svg() const {
  constexpr double left = 100;
  constexpr double cell_width = 110;
  constexpr double cell_height = 56;
  const std::array<Canvas::Key, 3> legend{
      {{"hash is faster", palette[4]}, {"sort is faster", palette[1]}, {"tie: the spreads overlap", palette[6]}}};
  const double right = left + cell_width * static_cast<double>(columns.size());
  const double bottom = top + cell_height * static_cast<double>(rows.size());
  const auto x_of = [&](std::size_t column) { return left + cell_width * (static_cast<double>(column) + 0.5); };
  const auto y_of = [&](std::size_t row) { return top + cell_height * (static_cast<double>(row) + 0.5); };

  Canvas canvas(std::max(right + 20, chart_width), title);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto& [winner, margin, remark] = cells[i];
    const Position centre{x_of(i % columns.size()), y_of(i / columns.size())};
    const auto& key = *std::ranges::find_if(legend, [&](const auto& k) { return k.name.starts_with(cells[i].winner); });
    canvas.box({centre.x - cell_width / 2 + 1, centre.y - cell_height / 2 + 1}, cell_width - 2, cell_height - 2,
               key.colour, std::min(0.3 + 0.25 * std::log2(margin), 1.0));
    canvas.text({centre.x, centre.y - 9}, winner == "tie" ? winner : fmt::format("{} {:.1f}×", winner, margin));
    canvas.text({centre.x, centre.y + 9}, remark);
  }
  for (std::size_t row = 0; row < rows.size(); ++row) canvas.text({left - 6, y_of(row)}, rows[row], Anchor::end);
  for (std::size_t column = 0; column < columns.size(); ++column)
    canvas.text({x_of(column), bottom + 12}, columns[column]);
  canvas.text({(left + right) / 2, bottom + 32}, column_name);
  canvas.upright_text({18, (top + bottom) / 2}, row_name);
  return canvas.finish(bottom + 56, legend);
}

}  // namespace octad::microbench
