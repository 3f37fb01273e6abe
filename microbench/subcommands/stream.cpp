#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "cli/settings.hpp"
#include "graph/programs.hpp"
#include "io/output_file.hpp"
#include "jobs/runner/devices.hpp"
#include "output/formats.hpp"
#include "output/table.hpp"
#include "runtime/engine.hpp"
#include "subcommands/subcommands.hpp"
#include "timing/stopwatch.hpp"

namespace octad::microbench {
namespace {

struct GraphPoint {
  stream::Mapping mapping;
  double seconds = std::numeric_limits<double>::infinity();
  bool verified = true;
};

struct GraphResult {
  [[nodiscard]] bool verified() const {
    return baseline.verified && chosen.verified && std::ranges::all_of(sweep, &GraphPoint::verified);
  }

  std::string_view name;
  std::size_t input_items;
  GraphPoint baseline{};
  GraphPoint chosen{};
  std::vector<GraphPoint> sweep{};
};

std::vector<unsigned> parse_counts(std::string_view text) {
  std::vector<unsigned> counts;
  for (const std::string& part : apps::split_list(text))
    counts.push_back(static_cast<unsigned>(apps::parse_number(part, 1, 1U << 16)));
  return counts;
}

class StreamCommand final : public apps::Subcommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"stream", "time five StreamIt programs beside serial loops, and sweep S and F on a device",
            "octad-microbench stream --backend opencl --compute-threads 1,8 --memory-threads 32,96", ""};
  }

  apps::Options options() override {
    using Text = std::string_view;
    apps::Options all = settings_.job_options();
    std::erase_if(all,
                  [](const apps::Option& option) { return option.name == "grouping" || option.name == "partitions"; });
    std::ranges::find(all, "backend", &apps::Option::name)->help = "cpu (the default), cuda or opencl";
    return all +
           apps::Options{
               {"input-size", 0, "SIZE", "of each program (default: 16M, or 256K on a device that runs on the CPU)",
                [this](Text text) { input_bytes_ = apps::parse_size(text, "1"); }},
               {"repeat", 0, "N", "runs of each, of which the fastest counts (default: 15, or 3 on a device)",
                [this](Text text) { repeats_ = static_cast<unsigned>(apps::parse_number(text, 1, 100'000)); }},
               {"compute-threads", 0, "S,...", "to sweep, for each execution (default: 1,4,16)",
                [this](Text text) { compute_threads_ = parse_counts(text); }},
               {"memory-threads", 0, "F,...", "to sweep, for each block (default: 32,96)",
                [this](Text text) { memory_threads_ = parse_counts(text); }},
               {"executions", 0, "W,...", "to sweep, for each block (default: chosen)",
                [this](Text text) { executions_ = parse_counts(text); }},
               format_option(format_)};
  }

  int run(std::vector<std::string> /*operands*/) override {
    if (backend() == Backend::automatic) backend() = Backend::cpu;
    if (backend() == Backend::cpu && (compute_threads_ || memory_threads_ || executions_))
      throw Error("threads and executions are swept on a device: add --backend cuda or --backend opencl");
    Runtime runtime(settings_.runtime);
    const std::size_t bytes = input_bytes(runtime);
    std::vector<GraphResult> results;
    results.reserve(graph_programs.size());
    for (const auto& [name, make] : graph_programs) results.push_back(measure(name, *make(runtime, bytes)));
    apps::OutputFile().write(format_ == Format::table ? readable(results)
                                                      : formatted(rows_of(results, runtime), format_));
    if (!std::ranges::all_of(results, &GraphResult::verified)) throw Error("a result differs from its formula");
    return 0;
  }

 private:
  Backend& backend() { return settings_.run.backend; }

  std::size_t input_bytes(Runtime& runtime) {
    constexpr std::size_t copies = 4;  // The input, the output and the expected output, with room to spare.
    detail::Engine& engine = engine_of(runtime);
    engine.require(backend());
    if (input_bytes_ && *input_bytes_ > engine.bounded({}).memory / copies)
      throw Error("--input-size is too large for this machine's memory");
    if (input_bytes_ || !detail::is_device(backend())) return input_bytes_.value_or(16 * detail::MiB);
    const detail::Device& device = engine.devices(backend()).devices().front()->device();
    return device.is_host_cpu() || device.name() == "simulated" ? 256 * detail::KiB : 16 * detail::MiB;
  }

  // The graph and its baseline take turns, so that a noisy spell slows them alike.
  GraphResult measure(std::string_view name, GraphProgram& program) {
    const unsigned repeats = repeats_.value_or(backend() == Backend::cpu ? 15 : 3);
    const auto time = [&](GraphPoint& point, void (GraphProgram::*action)()) {
      point.seconds = std::min(point.seconds, least_seconds(1, [&] { (program.*action)(); }));
      point.verified &= program.verify();
    };
    const auto prepare = [&](const stream::Mapping& wanted) {
      const GraphPoint point{program.prepare({backend(), wanted})};
      program.run();  // A warm-up: it allocates buffers, and some drivers finish compiling on first launch.
      return point;
    };
    GraphResult result{.name = name, .input_items = program.input_items(), .chosen = prepare({})};
    for (unsigned repeat = 0; repeat < repeats; ++repeat) {
      time(result.baseline, &GraphProgram::run_baseline);
      time(result.chosen, &GraphProgram::run);
    }
    for (const stream::Mapping& wanted : swept()) {
      GraphPoint& point = result.sweep.emplace_back(prepare(wanted));
      program.verify();
      for (unsigned repeat = 0; repeat < repeats; ++repeat) time(point, &GraphProgram::run);
    }
    return result;
  }

  std::vector<stream::Mapping> swept() {
    std::vector<stream::Mapping> all;
    if (backend() == Backend::cpu) return all;
    for (const unsigned executions : executions_.value_or(Counts{0})) {
      for (const unsigned compute : compute_threads_.value_or(Counts{1, 4, 16})) {
        for (const unsigned memory : memory_threads_.value_or(Counts{32, 96}))
          all.push_back({compute, memory, executions});
      }
    }
    return all;
  }

  nlohmann::ordered_json rows_of(const std::vector<GraphResult>& results, const Runtime& runtime) {
    const auto fields_of = [](const GraphPoint& point) {
      return nlohmann::ordered_json{{"seconds", point.seconds},
                                    {"compute_threads", point.mapping.compute_threads},
                                    {"memory_threads", point.mapping.memory_threads},
                                    {"executions", point.mapping.executions},
                                    {"steady_states", point.mapping.steady_states},
                                    {"verified", point.verified}};
    };
    auto rows = nlohmann::ordered_json::array();
    for (const GraphResult& result : results) {
      nlohmann::ordered_json row{{"name", result.name},
                                 {"backend", apps::name_of(backend())},
                                 {"workers", runtime.workers()},
                                 {"input_items", result.input_items},
                                 {"baseline_seconds", result.baseline.seconds}};
      row.update(fields_of(result.chosen));
      row["verified"] = result.verified();
      for (const GraphPoint& point : result.sweep) row["sweep"].push_back(fields_of(point));
      rows.push_back(std::move(row));
    }
    return rows;
  }

  std::string readable(const std::vector<GraphResult>& results) {
    Table table{{"program", "S", "F", "executions", "steady states", "time", "serial", "speed-up", "verified", ""}};
    for (const GraphResult& result : results) {
      const auto add = [&](const GraphPoint& point, const char* remark) {
        const auto& [compute, memory, executions, steady_states] = point.mapping;
        table.push_back({std::string(result.name), std::to_string(compute), std::to_string(memory),
                         std::to_string(executions), std::to_string(steady_states), time_text(point.seconds),
                         time_text(result.baseline.seconds),
                         fmt::format("{:.2f}x", result.baseline.seconds / point.seconds),
                         point.verified && result.baseline.verified ? "yes" : "NO", remark});
      };
      add(result.chosen, result.sweep.empty() ? "" : "<- chosen");
      for (const GraphPoint& point : result.sweep) add(point, "");
    }
    if (backend() == Backend::cpu) {
      for (std::vector<std::string>& row : table) row.erase(row.begin() + 1, row.begin() + 3);
    }
    return aligned(table);
  }

  using Counts = std::vector<unsigned>;

  apps::Settings settings_;
  std::optional<std::size_t> input_bytes_;
  std::optional<unsigned> repeats_;
  std::optional<Counts> compute_threads_;
  std::optional<Counts> memory_threads_;
  std::optional<Counts> executions_;
  Format format_ = Format::table;
};

}  // namespace

std::unique_ptr<apps::Subcommand> stream_command() { return std::make_unique<StreamCommand>(); }

}  // namespace octad::microbench
