#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <octad/opencl.hpp>

#include "io/output_file.hpp"
#include "measure/bench.hpp"
#include "output/formats.hpp"
#include "output/table.hpp"
#include "runtime/engine.hpp"
#include "subcommands/subcommands.hpp"
#include "tune/kernel_load.hpp"
#include "tune/profile_file.hpp"

namespace octad::microbench {
namespace {

using detail::Configuration;
using detail::DeviceProfile;
using detail::Estimate;

/// The model's ranking and, with `--measure`, what each configuration took.
struct Ranking {
  [[nodiscard]] double best() const { return std::ranges::min(measured); }

  DeviceProfile device;
  std::vector<Estimate> estimates;
  Configuration pick = detail::pick_from(estimates);
  std::vector<double> measured{};  ///< The measured seconds, one for each estimate.
  double left_to_runtime = 0;
};

/// Estimates the time of one run of every point. It first runs each point once, which builds the kernels.
double seconds_for_round(const Study& study) {
  Bench bench(1);
  for (const Point& point : study.points) bench.run_once(point.workload);
  return bench.run_once(study.points.back().workload).stats.seconds * static_cast<double>(study.points.size());
}

class Tune final : public apps::Subcommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"tune", "rank the OpenCL kernels' configurations by Melia's cost model",
            "octad-microbench tune --preset partition --skew 1.1 --measure", ""};
  }

  apps::Options options() override {
    apps::Options all = workload_.options();
    std::erase_if(all, [](const apps::Option& option) { return option.name == "grouping" || option.name == "merge"; });
    return all;
  }

  apps::Options common_options() override {
    using Text = std::string_view;
    return {{"device", 0, "N", "the OpenCL device, from 0 in the order of `octad info` (default: 0)",
             [this](Text text) { device_ = static_cast<unsigned>(apps::parse_number(text, 0, 1024)); }},
            apps::file_option("profile", 0, "a device's profile, or stratix-v (default: measure the device)",
                              profile_path_),
            apps::file_option("resources", 0, "the shares of an FPGA that the kernels' parts take", resources_path_),
            apps::file_option("save-profile", 0, "write the profile as JSON", saved_path_),
            apps::flag("measure", 0, "also run every configuration", measures_),
            {"repeat", 0, "N", "runs of each, for a median (default: from 3 to 51, in about a minute)",
             [this](Text text) { repeats_ = static_cast<unsigned>(apps::parse_number(text, 1, 100'000)); }},
            {"watts", 0, "X", "the device's power, for an estimate of the energy",
             [this](Text text) { watts_ = apps::parse_real(text, 0.001, 1e6); }},
            format_option(format_)};
  }

  int run(std::vector<std::string> /*operands*/) override {
    Backend& backend = workload_.settings.run.backend;
    if (backend != Backend::automatic && backend != Backend::opencl) throw Error("tune is for --backend opencl");
    backend = Backend::opencl;
    workload_.settings.runtime.devices = {device_};
    workload_.settings.runtime.streams = 1;  // The model describes one kernel at a time.
    workload_.require_fit();
    apps::OutputFile saved(saved_path_);

    const DeviceProfile device = profile();
    Ranking ranking{device, rank_configurations(device, kernel_load_of(workload_, device))};
    if (measures_) measure(ranking);

    if (saved_path_) saved.write(profile_text(device));
    saved.commit();
    apps::OutputFile().write(format_ == Format::table ? readable(ranking) : formatted(rows_of(ranking), format_));
    return 0;
  }

 private:
  [[nodiscard]] DeviceProfile profile() const {
    DeviceProfile device = profile_path_ ? read_profile(*profile_path_) : measured_profile();
    if (resources_path_) device.resources = read_resources(*resources_path_);
    if (device.megahertz_lost != 0 && !device.resources)
      throw Error(device.name + " needs --resources FILE, with the figures that its compiler estimates");
    if (measures_ && device.resources) throw Error("--measure cannot build an FPGA's configurations");
    return device;
  }

  [[nodiscard]] DeviceProfile measured_profile() const {
    Runtime runtime(workload_.settings.runtime);
    engine_of(runtime).require(Backend::opencl);
    return detail::measure_profile(engine_of(runtime).devices(Backend::opencl).devices().front()->device());
  }

  void measure(Ranking& ranking) const {
    Study study("Configurations", workload_, {});
    for (const Estimate& estimate : ranking.estimates) {
      const auto& [local_memory, unroll, compute_units] = estimate.configuration;
      study.points.push_back({workload_, {}});
      study.points.back().workload.opencl = {local_memory, unroll, compute_units};
    }
    const double round = seconds_for_round(study);
    Bench(repeats_.value_or(static_cast<unsigned>(std::clamp(60 / round, 3.0, 51.0)))).measure({&study, 1});
    for (const Point& point : study.points) {
      if (!point.measured.verified) throw Error("a result differs from the serial computation's");
      ranking.measured.push_back(point.measured.stats.seconds);
    }
    ranking.left_to_runtime = ranking.measured.front();
    ranking.measured.erase(ranking.measured.begin());
  }

  [[nodiscard]] nlohmann::ordered_json rows_of(const Ranking& ranking) const {
    auto rows = nlohmann::ordered_json::array();
    for (const Estimate& estimate : ranking.estimates) {
      nlohmann::ordered_json row{{"local_memory", estimate.configuration.local_memory},
                                 {"unroll", estimate.configuration.unroll},
                                 {"compute_units", estimate.configuration.compute_units},
                                 {"picked", estimate.configuration == ranking.pick},
                                 {"utilisation", estimate.utilisation},
                                 {"megahertz", estimate.megahertz},
                                 {"memory_cycles", estimate.memory_cycles},
                                 {"compute_cycles", estimate.compute_cycles},
                                 {"predicted_seconds", estimate.seconds}};
      if (watts_) row["estimated_joules"] = *watts_ * estimate.seconds;
      if (measures_) {
        row["measured_seconds"] = ranking.measured[rows.size()];
        row["over_best"] = ranking.measured[rows.size()] / ranking.best();
      }
      rows.push_back(std::move(row));
    }
    return rows;
  }

  [[nodiscard]] Table table_of(const Ranking& ranking) const {
    Table table{{"local memory", "unroll", "compute units", "resources", "MHz", "limit", "predicted"}};
    if (watts_) table[0].emplace_back("estimated energy");
    if (measures_) table[0].insert(table[0].end(), {"measured", "over best"});
    table[0].emplace_back();
    for (std::size_t rank = 0; rank < ranking.estimates.size(); ++rank) {
      const Estimate& estimate = ranking.estimates[rank];
      const auto& [local_memory, unroll, compute_units] = estimate.configuration;
      std::vector<std::string> row{local_memory ? "on" : "off",
                                   std::to_string(unroll),
                                   std::to_string(compute_units),
                                   fmt::format("{:.0f}%", 100 * estimate.utilisation),
                                   fmt::format("{:.0f}", estimate.megahertz),
                                   estimate.memory_cycles > estimate.compute_cycles ? "memory" : "compute",
                                   time_text(estimate.seconds)};
      if (watts_) row.push_back(fmt::format("{:.3g} J", *watts_ * estimate.seconds));
      if (measures_)
        row.insert(row.end(), {time_text(ranking.measured[rank]),
                               fmt::format("{:.2f}x", ranking.measured[rank] / ranking.best())});
      row.emplace_back(estimate.configuration == ranking.pick ? "<- the pick" : "");
      table.push_back(std::move(row));
    }
    return table;
  }

  [[nodiscard]] std::string readable(const Ranking& ranking) const {
    std::string text =
        fmt::format("Predicted for the kernels alone on {}, from {}.\n\n{}", ranking.device.name,
                    profile_path_ ? "its given profile" : "its profile as measured now", aligned(table_of(ranking)));
    if (watts_) text += fmt::format("\nThe energy is an estimate: {} W for the predicted time.\n", *watts_);
    if (!measures_) return text;
    const auto picked =
        std::ranges::find(ranking.estimates, ranking.pick, &Estimate::configuration) - ranking.estimates.begin();
    return text + fmt::format(
                      "\nMeasured times are of the whole job. The pick takes {:.2f}x the best, and the worst {:.2f}x.\n"
                      "Left to the runtime, which learns of the keys as it goes, it takes {:.2f}x.\n",
                      ranking.measured[static_cast<std::size_t>(picked)] / ranking.best(),
                      std::ranges::max(ranking.measured) / ranking.best(), ranking.left_to_runtime / ranking.best());
  }

  Workload workload_;
  unsigned device_ = 0;
  std::optional<std::string> profile_path_;
  std::optional<std::string> resources_path_;
  std::optional<std::string> saved_path_;
  bool measures_ = false;
  std::optional<unsigned> repeats_;
  std::optional<double> watts_;
  Format format_ = Format::table;
};

}  // namespace

std::unique_ptr<apps::Subcommand> tune_command() { return std::make_unique<Tune>(); }

}  // namespace octad::microbench
