#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <octad/error.hpp>

#include "io/input_files.hpp"
#include "io/output_file.hpp"
#include "output/formats.hpp"
#include "output/table.hpp"
#include "predict/replay.hpp"
#include "subcommands/subcommands.hpp"
#include "timing/bandwidth.hpp"

namespace octad::microbench {
namespace {

constexpr double no_ceiling = HUGE_VAL;

class Predict final : public apps::Subcommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"predict", "replay a trace on more workers, or more machines",
            "octad-microbench predict trace.json --workers 8,32,128", "TRACE"};
  }

  apps::Options options() override {
    return {{"workers", 0, "N,N...", "the workers of a node to predict for (default: 8,32,128)",
             [this](std::string_view text) { workers_ = counts_in(text); }},
            {"nodes", 0, "N,N...", "the nodes that share the job (default: 1)",
             [this](std::string_view text) { nodes_ = counts_in(text); }},
            {"network", 0, "SIZE", "the bytes a second that a node can send (default: 10 Gbit/s)",
             [this](std::string_view text) { network_ = static_cast<double>(apps::parse_size(text, "1K")); }},
            {"bandwidth", 0, "SIZE|none", "a node's ceiling, in bytes a second (default: measured on this machine)",
             [this](std::string_view text) {
               bandwidth_ = text == "none" ? no_ceiling : static_cast<double>(apps::parse_size(text, "1M"));
             }},
            format_option(format_)};
  }

  int run(std::vector<std::string> operands) override {
    if (operands.size() != 1) throw Error("predict takes one trace, as `run --trace` or `octad --trace` writes it");
    const UnitGraph graph = UnitGraph::read(apps::InputFiles(std::move(operands)).open(0, apps::Content::text));
    const double ceiling = bandwidth_ ? *bandwidth_ : measure_bandwidth();
    const nlohmann::ordered_json rows = predictions(graph, ceiling);
    apps::OutputFile().write(format_ == Format::table ? readable(graph, ceiling, rows) : formatted(rows, format_));
    return 0;
  }

 private:
  static std::vector<unsigned> counts_in(std::string_view list) {
    std::vector<unsigned> counts;
    for (const std::string& count : apps::split_list(list))
      counts.push_back(static_cast<unsigned>(apps::parse_number(count, 1, 1 << 20)));
    return counts;
  }

  [[nodiscard]] nlohmann::ordered_json predictions(const UnitGraph& graph, double ceiling) const {
    const double alone = replay(graph, 1, no_ceiling);
    if (alone == 0) throw Error("the trace's units took no time");
    const double critical_path = CriticalPath(graph).seconds;
    auto rows = nlohmann::ordered_json::array();
    for (std::size_t row = 0; row < nodes_.size() * workers_.size(); ++row) {
      const unsigned nodes = nodes_[row / workers_.size()];
      const unsigned workers = workers_[row % workers_.size()];
      const auto all_workers =
          static_cast<unsigned>(std::min<std::uint64_t>(std::uint64_t{nodes} * workers, UINT32_MAX));
      // As in Melia's estimate, the time to send the records is added in full, and overlaps no computing.
      const double shuffle = bytes_sent_by_node(graph, nodes) / network_;
      const double seconds = replay(graph, all_workers, nodes * ceiling, nodes) + shuffle;
      const double unbounded = replay(graph, all_workers, no_ceiling, nodes) + shuffle;
      rows.push_back({{"workers", workers},
                      {"predicted_seconds", seconds},
                      {"predicted_speedup", alone / seconds},
                      {"predicted_seconds_without_ceiling", unbounded},
                      {"predicted_speedup_without_ceiling", alone / unbounded},
                      {"critical_path_seconds", critical_path},
                      {"bandwidth", ceiling},
                      {"nodes", nodes},
                      {"predicted_network_seconds", shuffle},
                      {"work_seconds", alone},
                      {"lock_seconds", graph.lock_seconds}});
    }
    return rows;
  }

  [[nodiscard]] std::string readable(const UnitGraph& graph, double ceiling, const nlohmann::ordered_json& rows) const {
    const CriticalPath path(graph);
    Table sections{{"on the path", "units", "time"}, {"start and end", "", time_text(graph.serial_seconds)}};
    for (const auto& section : path.sections)
      sections.push_back({section.kind, std::to_string(section.units), time_text(section.seconds)});
    Table table{{"workers", "predicted time", "speed-up", "without the ceiling", "speed-up"}};
    const bool has_network = std::ranges::max(nodes_) != 1;
    if (has_network) table[0].insert(table[0].end(), {"nodes", fmt::format("network at {:.3g} GB/s", network_ / 1e9)});
    const auto times = [](double factor) { return fmt::format("{:.1f}x", factor); };
    for (const auto& row : rows) {
      table.push_back({row["workers"].dump(), time_text(row["predicted_seconds"]), times(row["predicted_speedup"]),
                       time_text(row["predicted_seconds_without_ceiling"]),
                       times(row["predicted_speedup_without_ceiling"])});
      if (has_network)
        table.back().insert(table.back().end(), {row["nodes"].dump(), time_text(row["predicted_network_seconds"])});
    }
    const std::string limit = ceiling == no_ceiling ? "none" : fmt::format("{:.1f} GB/s", ceiling / 1e9);
    const double work = replay(graph, 1, no_ceiling);
    const std::string lock =
        graph.busiest_lock.empty()
            ? "not recorded"
            : fmt::format("{}, held for {:.3f}% of the work, which allows at most {}", graph.busiest_lock,
                          100 * graph.lock_seconds / work, times(work / graph.lock_seconds));
    return fmt::format(
        "A prediction, not a measurement: it replays a job that took {} on {} worker{}.\n"
        "Memory bandwidth ceiling: {}, {}.\nWork: {}.\nCritical path: {}, which allows at most {}.\n"
        "Busiest lock: {}.\n\n{}\n{}",
        time_text(graph.recorded_seconds), graph.recorded_workers, graph.recorded_workers == 1 ? "" : "s", limit,
        bandwidth_ ? "as given" : "as this machine's cores copy", time_text(work), time_text(path.seconds),
        times(work / path.seconds), lock, aligned(sections), aligned(table));
  }

  std::vector<unsigned> workers_{8, 32, 128};
  std::vector<unsigned> nodes_{1};
  double network_ = 1.25e9;
  std::optional<double> bandwidth_;
  Format format_ = Format::table;
};

}  // namespace

std::unique_ptr<apps::Subcommand> predict_command() { return std::make_unique<Predict>(); }

}  // namespace octad::microbench
