#include "commands/command.hpp"

#include <algorithm>
#include <cstdio>
#include <nlohmann/json.hpp>
#include <octad/detail/joined_trace.hpp>
#include <optional>
#include <sstream>

#include "cli/report.hpp"
#include "formats/text/memory_bound.hpp"

namespace octad::apps {
namespace {

/// The files that the common options name. They are opened before the work, so that a bad path fails early.
struct Outputs {
  /// `data` are the files that the command reads.
  Outputs(const Settings& settings, std::vector<std::string> data) : result(settings.output) {
    std::ranges::replace(data, std::string("-"), std::string("/dev/stdin"));
    data.push_back(settings.output.value_or("-") != "-" ? settings.output.value_or("") : "/dev/stdout");
    const auto open_report = [&](std::optional<OutputFile>& file, const std::string& option, const std::string& path) {
      const OutputFile& report = file.emplace(path);
      if (std::ranges::any_of(data, [&](const std::string& other) { return report.replaces(other); }))
        throw Error(option + " would replace " + path + ", which the command also reads or writes");
      data.push_back(path);
    };
    if (settings.stats_json) open_report(stats, "--stats-json", *settings.stats_json);
    if (settings.trace) open_report(trace, "--trace", *settings.trace);
  }

  /// Writes the reports, and only then replaces any file.
  void commit(const JobLog& log) {
    if (stats) stats->write(stats_json(log) + "\n");
    if (trace) {
      std::ostringstream json;
      json.exceptions(std::ios::badbit);  // Otherwise a lack of memory would cut the trace short in silence.
      detail::joined_trace(log.traces).write(json);
      trace->write(json.view());
    }
    result.commit();
    if (stats) stats->commit();
    if (trace) trace->commit();
  }

  OutputFile result;
  std::optional<OutputFile> stats;
  std::optional<OutputFile> trace;
};

}  // namespace

int Command::run(std::vector<std::string> operands) {
  std::vector<std::string> paths = files_among(std::move(operands));
  // A command without operands reads nothing, so a terminal on standard input must not hide its progress bar.
  if (help().operands.empty()) paths = {"/dev/null"};
  Cluster cluster = make_cluster(settings_.runtime);
  if (cluster.rank() != 0) settings_.discard_outputs();
  settings_.run.trace = settings_.trace.has_value();

  // Whatever may fail on one rank happens inside `together`, so that all ranks fail, and no file is replaced.
  std::optional<Outputs> outputs;
  std::optional<Runner> runner;
  cluster.together([&] {
    const std::size_t memory = settings_.run.memory != 0 ? settings_.run.memory : cluster.runtime().default_memory();
    // One worker has two stores, and reads into a quarter of a third.
    if (settings_.runtime.local_store > memory / 3)
      throw Error("a local store would take " + beyond_memory(memory / 3));
    const InputFiles files(std::move(paths), settings_.encoding, cluster.ranks(), memory, &cluster.runtime());
    std::vector<std::string> data = other_inputs();
    for (std::size_t file = 0; file < files.size(); ++file) data.push_back(files.path(file));
    OutputFile& output = outputs.emplace(settings_, std::move(data)).result;
    execute(files, runner.emplace(cluster, settings_.run, std::string(help().name), !files.interactive()), output);
  });
  // NOLINTBEGIN(bugprone-unchecked-optional-access): `together` throws unless both were made.
  outputs->commit(runner->log());
  if (settings_.stats) std::fputs(stats_table(runner->log()).c_str(), stderr);
  // NOLINTEND(bugprone-unchecked-optional-access)
  return exit_status();
}

void print_json(OutputFile& output, const nlohmann::ordered_json& json) { output.write(json.dump() + '\n'); }

}  // namespace octad::apps
