#include "script/script.hpp"

#include <fmt/format.h>

#include <chrono>
#include <nlohmann/json.hpp>

#include "commands/command.hpp"
#include "io/messages.hpp"
#include "jobs/input/decoder.hpp"
#include "script/runtime_machine.hpp"

namespace octad::apps {
namespace {

class ScriptCommand final : public Command {
 public:
  [[nodiscard]] Help help() const override {
    return {"script", "run a script in a subset of GNU Octave, and compile its parfor loops",
            "echo 's = 0; parfor i = 1:1e8, s += 1 / i^2; end; disp(s)' | octad script", "[FILE]"};
  }

  Options options() override {
    static constexpr std::array<std::string_view, 3> choices{"auto", "always", "never"};
    return {
        {"compile", 0, "WHEN", "auto (if a loop is long enough), always or never",
         [this](std::string_view text) { compiling_ = static_cast<script::Compiling>(parse_choice(text, choices)); }},
        file_option("plot", 0, "write the last plot as SVG", plot_path_),
        file_option("report", 0, "write the compile time, the run time and the plots as JSON", report_path_)};
  }

 private:
  std::vector<std::string> files_among(std::vector<std::string> operands) override {
    if (operands.size() > 1) throw Error("script takes one file");
    return operands;
  }

  void execute(const InputFiles& files, Runner& runner, OutputFile& output) override {
    if (plot_path_) plot_file_.emplace(plot_path_);
    if (report_path_) report_file_.emplace(report_path_);
    const std::string text = read_script(files, runner);
    const auto log_loop = [&](const Stats& stats, const Trace& trace) { runner.log().add("script", stats, trace); };
    script::RuntimeMachine machine(runner.cluster().runtime(), runner.options(), log_loop);
    const auto start = std::chrono::steady_clock::now();
    std::optional<std::string> failure;
    try {
      const auto take_output = [&](script::Channel channel, std::string_view said) { take(output, channel, said); };
      script::run_script(text, machine, take_output, {compiling_}, counts_);
    } catch (const Error& error) {
      failure = error.what();
    }
    const std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - start;
    if (report_file_) save(*report_file_, report(seconds.count(), machine.measurements().compile_seconds));
    if (failure) throw Error(files.path(0) == "-" ? *failure : files.name(0) + ": " + *failure);
    if (plot_file_ && plots_.empty()) throw Error("--plot: the script plots nothing");
    if (plot_file_) save(*plot_file_, plots_.back());
    runner.log().main = machine.measurements().stats;
  }

  static std::string read_script(const InputFiles& files, Runner& runner) {
    const std::string bytes = files.read_whole(0, Content::text);
    Decoder decoder;
    std::string storage;
    std::string text(decoder.decode({bytes}, storage));
    decoder.warn(files, runner);
    return text;
  }

  void take(OutputFile& output, script::Channel channel, std::string_view said) {
    if (channel == script::Channel::text) return output.write(said);
    if (channel == script::Channel::warning) return complain(fmt::format("warning: {}", said));
    if (plots_.empty() && !plot_file_ && !report_file_) complain("warning: a plot is drawn only with --plot FILE");
    if (plots_.size() == kept_plots) plots_.erase(plots_.begin());
    plots_.emplace_back(said);
  }

  [[nodiscard]] std::string report(double seconds, double compile_seconds) const {
    const nlohmann::ordered_json json{{"compile_seconds", compile_seconds},
                                      {"run_seconds", seconds - compile_seconds},
                                      {"compiled_loops", counts_.compiled.load()},
                                      {"interpreted_loops", counts_.interpreted.load()},
                                      {"plots", plots_}};
    return json.dump() + '\n';
  }

  static void save(OutputFile& file, std::string_view text) {
    file.write(text);
    file.commit();
  }

  static constexpr std::size_t kept_plots = 8;

  script::Compiling compiling_ = script::Compiling::automatic;
  std::optional<std::string> plot_path_;
  std::optional<std::string> report_path_;
  std::optional<OutputFile> plot_file_;
  std::optional<OutputFile> report_file_;
  std::vector<std::string> plots_;
  script::LoopCounts counts_;
};

}  // namespace

std::unique_ptr<Subcommand> script_command() { return std::make_unique<ScriptCommand>(); }

}  // namespace octad::apps
