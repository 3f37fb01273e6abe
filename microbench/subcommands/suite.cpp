// The `suite` command, which runs Google Benchmark on the presets and on the benchmarks in suite/.

#include <benchmark/benchmark.h>

#include <octad/error.hpp>

#include "measure/bench.hpp"
#include "subcommands/subcommands.hpp"
#include "suite/cancellation.hpp"
#include "suite/parts.hpp"
#include "suite/unlucky.hpp"

namespace octad::microbench {
namespace {

void time_job(benchmark::State& state, Bench* bench, const Workload& workload) {
  bool verified = bench->run_once(workload).verified;
  while (state.KeepRunning()) {
    const Measurement run = bench->run_once(workload);
    state.SetIterationTime(run.stats.seconds);
    verified = verified && run.verified;
  }
  if (!verified) state.SkipWithError("the result differs from the serial computation's");
  set_rates(state, workload.data.input_size, workload.data.pairs());
}

class Suite final : public apps::Subcommand {
 public:
  [[nodiscard]] Help help() const override {
    return {"suite", "run Google Benchmark on the presets, the runtime's parts and unlucky input",
            "octad-microbench suite --benchmark_filter=part/ --benchmark_format=json", "[--benchmark_...]"};
  }
  apps::Options options() override { return {}; }

  int start(std::string_view program, std::span<char*> arguments) override {
    const auto asks_for_help = [](std::string_view word) { return word == "--help"; };
    if (std::ranges::any_of(arguments, asks_for_help)) {
      std::string help = "--help";
      std::array just_help{arguments.front(), help.data()};
      Subcommand::start(program, just_help);
    }
    auto count = static_cast<int>(arguments.size());
    benchmark::Initialize(&count, arguments.data());
    return run({arguments.begin() + 1, arguments.begin() + count});
  }

  int run(std::vector<std::string> unknown) override {
    if (!unknown.empty()) throw Error(unknown.front() + ": not an option of Google Benchmark; --help lists them");
    Bench bench(1);
    for (const std::string_view preset : preset_names) {
      for (const std::string grouping : {"hash", "sort"}) {
        const Workload workload = Workload().with("preset", preset).with("grouping", grouping);
        const std::string name = "preset/" + std::string(preset) + "/" + grouping;
        benchmark::RegisterBenchmark(name.c_str(), time_job, &bench, workload)
            ->UseManualTime()
            ->Unit(benchmark::kMillisecond);
      }
    }
    register_parts();
    register_unlucky();
    register_cancellation();
    if (benchmark::RunSpecifiedBenchmarks() == 0) throw Error("no benchmark matches --benchmark_filter");
    benchmark::Shutdown();
    return 0;
  }
};

}  // namespace

std::unique_ptr<apps::Subcommand> suite_command() { return std::make_unique<Suite>(); }

}  // namespace octad::microbench
