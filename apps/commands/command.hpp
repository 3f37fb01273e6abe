#pragma once

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <octad/cluster.hpp>

#include "cli/settings.hpp"
#include "cli/subcommand.hpp"
#include "io/input_files.hpp"
#include "io/output_file.hpp"
#include "jobs/runner/runner.hpp"

namespace octad::apps {

/// Each program's main file defines this function. `octad` has one rank, and `octad-mpi` has its launcher's ranks.
Cluster make_cluster(const RuntimeOptions& options);

/// A command of `octad` that has the common options. It sets up the workers and the files that they ask for, calls
/// `execute`, and replaces the output files only if that succeeds.
class Command : public Subcommand {
 public:
  Options common_options() final { return settings_.options(reads_text()); }
  int run(std::vector<std::string> operands) final;

 protected:
  [[nodiscard]] const Settings& settings() const { return settings_; }

 private:
  /// Whether the command decodes its input as text, and so has `--encoding`.
  [[nodiscard]] virtual bool reads_text() const { return true; }
  /// Checks the options and operands together, and returns the files to read.
  virtual std::vector<std::string> files_among(std::vector<std::string> operands) { return operands; }
  /// The files that the command's own options name for it to read.
  [[nodiscard]] virtual std::vector<std::string> other_inputs() const { return {}; }
  /// Does the command's own work. Under MPI every rank calls it, but only the first rank's `output` is kept.
  virtual void execute(const InputFiles& files, Runner& runner, OutputFile& output) = 0;
  /// The exit status after `execute` has succeeded.
  [[nodiscard]] virtual int exit_status() const { return 0; }

  Settings settings_;
};

/// Writes `json` on one line.
void print_json(OutputFile& output, const nlohmann::ordered_json& json);

std::unique_ptr<Subcommand> wordcount_command();
std::unique_ptr<Subcommand> count_command();
std::unique_ptr<Subcommand> sort_command();
std::unique_ptr<Subcommand> match_command();
std::unique_ptr<Subcommand> pageviews_command();
std::unique_ptr<Subcommand> index_command();
std::unique_ptr<Subcommand> groupby_command();
std::unique_ptr<Subcommand> kmeans_command();
std::unique_ptr<Subcommand> linreg_command();
std::unique_ptr<Subcommand> ep_command();
std::unique_ptr<Subcommand> nbody_command();
std::unique_ptr<Subcommand> histogram_command();
std::unique_ptr<Subcommand> matmul_command();
std::unique_ptr<Subcommand> similarity_command();
std::unique_ptr<Subcommand> script_command();
std::unique_ptr<Subcommand> serve_command();
std::unique_ptr<Subcommand> info_command();

}  // namespace octad::apps
