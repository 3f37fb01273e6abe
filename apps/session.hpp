#pragma once

#include <chrono>
#include <octad/octad.hpp>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "cli/progress_bar.hpp"
#include "cli/settings.hpp"
#include "io/input_files.hpp"
#include "io/output_file.hpp"

namespace octad::apps {

/// What a command needs of its job's order.
struct Order {
  bool sorted = false;
  bool stable = false;
};

/// One run of a command: its runtime, its files, and what the common options ask for.
class Session {
 public:
  Session(std::string command, Settings settings, std::vector<std::string> files);

  [[nodiscard]] const InputFiles& files() const { return files_; }
  Runtime& runtime() { return runtime_; }
  OutputFile& output() { return output_; }

  /// Runs the command's main job: the one that the options, the statistics and the progress bar are about.
  template <class Job, class Input>
  auto run(const Job& job, Input input, Order order = {}) {
    ProgressBar bar(command_);
    auto handle = submit(runtime_, job, std::move(input), options_for(order));
    if (bar.enabled() && !files_.interactive()) {
      handle.on_progress(std::chrono::milliseconds(100), [&bar](double fraction) { bar.show(fraction); });
    }
    auto result = handle.get();
    stats_ = result.stats();
    trace_ = result.trace();
    return result;
  }

  /// Writes what `format(pair, text)` appends for each pair, until it returns false. One buffer is written while the
  /// other is filled.
  void print(const auto& pairs, auto format) {
    std::string filling;
    for (const auto& pair : pairs) {
      if (!format(pair, filling)) break;
      if (filling.size() >= print_buffer_bytes) write_behind(filling);
    }
    wait_for_writer();
    output_.write(filling);
  }

  /// Puts the output in place, and reports on the main job.
  void finish();

 private:
  static constexpr std::size_t print_buffer_bytes = std::size_t{1} << 20;

  [[nodiscard]] RunOptions options_for(Order order) const;
  void write_behind(std::string& text);
  void wait_for_writer();

  std::string command_;
  Settings settings_;
  InputFiles files_;
  OutputFile output_;
  std::optional<OutputFile> stats_file_;
  std::optional<OutputFile> trace_file_;
  Runtime runtime_;
  Stats stats_;
  Trace trace_;
  std::string writing_;
  Handle<void> writer_;
};

}  // namespace octad::apps
