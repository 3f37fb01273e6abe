#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>
#include <octad/octad.hpp>
#include <optional>
#include <string>
#include <vector>

#include "cli/settings.hpp"
#include "io/input_files.hpp"
#include "io/output_file.hpp"
#include "io/printer.hpp"
#include "jobs/runner/runner.hpp"

namespace octad::apps {

/// One run of a command: its workers, its files, and what the common options ask for.
class Session {
 public:
  using PieceFormat = std::function<void(std::size_t, std::string&)>;

  Session(Cluster& cluster, std::string command, Settings settings, std::vector<std::string> files);

  [[nodiscard]] const InputFiles& files() const { return files_; }
  Runner& runner() { return runner_; }
  Cluster& cluster() { return runner_.cluster(); }
  Runtime& runtime() { return runner_.runtime(); }
  OutputFile& output() { return output_; }
  Printer& printer() { return printer_; }

  template <class Job, class Input>
  auto run(const Job& job, Input input, Order order = {}) {
    return runner_.run(job, std::move(input), order);
  }

  /// Writes what `format(pair, text)` appends for each pair.
  void print(const auto& pairs, auto&& format) {
    for (const auto& pair : pairs) format(pair, printer_);
    printer_.flush();
  }

  /// Likewise for a job's result, which is printed while the job goes on, so that little of it waits in memory or on
  /// disk.
  template <class Job, class Input>
  void run_and_print(const Job& job, Input input, Order order, auto format) {
    const auto print_piece = [&](const auto& piece) { print(piece, format); };
    print_piece(runner_.run(job, std::move(input), order, print_piece));
  }

  /// For output that is slow to format: writes what `format(piece, text)` appends for each piece, which it calls on
  /// many workers at once.
  void print_pieces(std::size_t pieces, const PieceFormat& format);

  /// Likewise for pairs with string keys, of which a piece is `format(first, last, text)`. It cuts them only where
  /// `starts_group(pair)`, and a few pieces at a time, since they may be on disk.
  void print_groups(const auto& pairs, auto starts_group, auto format) {
    for (auto pair = pairs.begin(); pair != pairs.end();) {
      std::vector cuts{pair};
      for (std::size_t bytes = 0; pair != pairs.end() && bytes < pieces_in_round() * piece_bytes;) {
        for (const std::size_t end = bytes + piece_bytes; pair != pairs.end() && (bytes < end || !starts_group(*pair));
             ++pair)
          bytes += sizeof *pair + pair->key.size();
        cuts.push_back(pair);
      }
      print_round(cuts.size() - 1,
                  [&](std::size_t piece, std::string& text) { format(cuts[piece], cuts[piece + 1], text); });
    }
    wait_for_writer();
  }

  /// Writes it on one line.
  void print_json(const nlohmann::ordered_json& json);

  /// Puts the output in place, reports on the main job, and returns the exit status.
  int finish();

  int exit_status = 0;

 private:
  static constexpr std::size_t print_buffer_bytes = std::size_t{1} << 20;
  static constexpr std::size_t piece_bytes = std::size_t{1} << 17;

  [[nodiscard]] std::size_t pieces_in_round();
  void print_round(std::size_t pieces, const PieceFormat& format);
  void write_behind(std::string& text);
  void wait_for_writer();

  Settings settings_;
  InputFiles files_;
  OutputFile output_;
  Printer printer_{output_};
  std::optional<OutputFile> stats_file_;
  std::optional<OutputFile> trace_file_;
  Runner runner_;
  std::vector<std::string> pieces_;
  std::string round_;
  std::string writing_;
  Handle<void> writer_;
};

}  // namespace octad::apps
