#include "kit/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <fstream>
#include <nlohmann/json.hpp>
#include <octad/error.hpp>

#include "output/charts.hpp"

namespace octad::microbench::kit {
namespace {

void save(const std::filesystem::path& path, const std::string& text) {
  if (!(std::ofstream(path) << text << std::flush)) throw Error("cannot write " + path.string());
}

std::string cell_of(const Outcome& outcome, const std::string& contender, unsigned cores) {
  const std::optional<double> seconds = outcome.seconds(contender, cores);
  if (!seconds) return "not timed";
  std::string cell = fmt::format("{:.1f}", 1e3 * *seconds);
  const std::optional<double> base = outcome.seconds(own_name, contender == own_name ? 1 : cores);
  if (base) cell += fmt::format(" ({:.2f}×)", contender == own_name ? *base / *seconds : *seconds / *base);
  return cell;
}

std::string table_of(std::span<const Outcome> outcomes, std::span<const unsigned> core_counts) {
  std::string text =
      "Each time is a median, in milliseconds. In brackets is octad's speed-up over one core, or a peer's time over "
      "octad's.\n\n| Case | Contender | Rounds |";
  for (const unsigned cores : core_counts) text += fmt::format(" {} core{} |", cores, cores == 1 ? "" : "s");
  text += "\n|";
  for (std::size_t column = 0; column < 3 + core_counts.size(); ++column) text += " --- |";
  std::string notes;
  for (const Outcome& outcome : outcomes) {
    const auto add_row = [&](const std::string& contender) {
      if (!outcome.samples.contains(contender)) return;
      const std::size_t rounds = outcome.samples.at(contender).begin()->second.size();
      text += fmt::format("\n| {} | {} | {} |", outcome.of.name, contender, rounds);
      for (const unsigned cores : core_counts) text += fmt::format(" {} |", cell_of(outcome, contender, cores));
    };
    add_row(own_name);
    std::ranges::for_each(outcome.of.peers, add_row);
    if (!outcome.failure.empty()) {
      notes += fmt::format("\n- {} failed: {}", outcome.of.name, outcome.failure);
    } else if (outcome.samples.empty()) {
      notes += fmt::format("\n- {} was not run: there was no time left", outcome.of.name);
    }
  }
  return text + '\n' + notes + '\n';
}

std::string json_of(std::span<const Outcome> outcomes) {
  auto cases = nlohmann::ordered_json::array();
  for (const Outcome& outcome : outcomes) {
    auto trials = nlohmann::ordered_json::array();
    for (const auto& [contender, by_cores] : outcome.samples) {
      for (const auto& [cores, seconds] : by_cores)
        trials.push_back({{"contender", contender}, {"cores", cores}, {"seconds", seconds}});
    }
    cases.push_back(
        {{"name", outcome.of.name}, {"size", outcome.of.input.size}, {"failure", outcome.failure}, {"trials", trials}});
  }
  return cases.dump(1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n';
}

/// Only the cases that were timed on every number of cores are drawn.
std::map<std::string, LineChart> charts_of(std::span<const Outcome> outcomes, std::span<const unsigned> core_counts) {
  std::vector<std::string> ticks;
  for (const unsigned cores : core_counts) ticks.push_back(std::to_string(cores));
  std::map<std::string, LineChart> charts;
  for (const Outcome& outcome : outcomes) {
    const std::optional<double> serial = outcome.seconds(own_name, 1);
    if (!serial) continue;
    LineChart::Series series{outcome.of.name};
    for (const auto& [cores, times] : outcome.samples.at(own_name)) {
      const auto [least, most] = std::ranges::minmax(times);
      series.samples.push_back(
          {*serial / outcome.seconds(own_name, cores).value_or(most), *serial / most, *serial / least});
    }
    const LineChart empty{"octad's speed-up: " + outcome.of.family, "cores", "times as fast as one core", ticks};
    charts.try_emplace(outcome.of.family, empty).first->second.series.push_back(series);
  }
  return charts;
}

}  // namespace

void write_report(const std::filesystem::path& folder, std::span<const Outcome> outcomes,
                  std::span<const unsigned> core_counts) {
  std::string page = table_of(outcomes, core_counts);
  for (const auto& [family, chart] : charts_of(outcomes, core_counts)) {
    const std::string name = "speed-up-" + family + ".svg";
    save(folder / name, chart.svg());
    page += fmt::format("\n![{}]({})\n", chart.title, name);
  }
  save(folder / "cores.md", page);
  save(folder / "cores.json", json_of(outcomes));
}

}  // namespace octad::microbench::kit
