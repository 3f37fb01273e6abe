#include "commands/session.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <nlohmann/json.hpp>
#include <sstream>

#include "cli/report.hpp"

namespace octad::apps {

namespace {

RunOptions run_options_of(const Settings& settings) {
  RunOptions options = settings.run;
  options.trace = settings.trace.has_value();
  return options;
}

}  // namespace

Session::Session(Cluster& cluster, std::string command, Settings settings, std::vector<std::string> files)
    : settings_(std::move(settings)),
      files_(std::move(files), settings_.encoding, &cluster),
      output_(settings_.output),
      runner_(cluster, run_options_of(settings_), std::move(command), !files_.interactive()) {
  // Now, so that a bad path fails before the work.
  if (settings_.stats_json) stats_file_.emplace(settings_.stats_json);
  if (settings_.trace) trace_file_.emplace(settings_.trace);
}

void Session::print_pieces(std::size_t pieces, const PieceFormat& format) {
  runner_.end_steps();
  for (std::size_t first = 0; first < pieces; first += pieces_in_round()) {
    print_round(std::min(pieces_in_round(), pieces - first),
                [&](std::size_t piece, std::string& text) { format(first + piece, text); });
  }
  wait_for_writer();
}

// A round's text is in memory three times, and may be longer than its pairs.
std::size_t Session::pieces_in_round() {
  constexpr std::size_t pieces_per_worker = 8;
  const std::size_t for_workers = pieces_per_worker * runtime().workers();
  return settings_.run.memory != 0 ? std::min(for_workers, settings_.run.memory / 16 / piece_bytes) : for_workers;
}

void Session::print_round(std::size_t pieces, const PieceFormat& format) {
  pieces_.resize(pieces);
  parallel_for(runtime(), pieces,
               [&](std::size_t piece) {
                 std::string text = std::move(pieces_[piece]);  // Away from its neighbours' cache line.
                 text.clear();
                 format(piece, text);
                 pieces_[piece] = std::move(text);
               },
               {.grain = 1});
  for (std::string& text : pieces_) {
    round_ += text;
    if (text.size() > print_buffer_bytes) std::string().swap(text);  // Or in time each would keep so much.
  }
  if (!round_.empty()) write_behind(round_);
}

void Session::print_json(const nlohmann::ordered_json& json) {
  runner_.end_steps();
  output_.write(json.dump() + '\n');
}

void Session::write_behind(std::string& text) {
  wait_for_writer();
  writing_.swap(text);
  writer_ = spawn(runtime(), [this] { output_.write(writing_); });
}

void Session::wait_for_writer() {
  if (!writing_.empty()) writer_.get();
  writing_.clear();
}

int Session::finish() {
  if (stats_file_) stats_file_->write(stats_json(runner_.stats()) + "\n");
  if (trace_file_) {
    std::ostringstream json;
    runner_.trace().write(json);
    trace_file_->write(json.view());
  }
  output_.commit();
  if (stats_file_) stats_file_->commit();
  if (trace_file_) trace_file_->commit();
  if (settings_.stats) std::fputs(stats_table(runner_.stats()).c_str(), stderr);
  return exit_status;
}

}  // namespace octad::apps
