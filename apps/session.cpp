#include "session.hpp"

#include <fmt/format.h>

#include <cstdio>
#include <sstream>

#include "cli/report.hpp"

namespace octad::apps {

Session::Session(std::string command, Settings settings, std::vector<std::string> files)
    : command_(std::move(command)),
      settings_(std::move(settings)),
      files_(std::move(files)),
      output_(settings_.output),
      runtime_(settings_.runtime) {
  // Now, so that a bad path fails before the work.
  if (settings_.stats_json) stats_file_.emplace(settings_.stats_json);
  if (settings_.trace) trace_file_.emplace(settings_.trace);
}

RunOptions Session::options_for(Order order) const {
  RunOptions options = settings_.run;
  options.sorted = order.sorted;
  options.stable = order.stable;
  options.trace = settings_.trace.has_value();
  return options;
}

void Session::write_behind(std::string& text) {
  wait_for_writer();
  writing_.swap(text);
  writer_ = spawn(runtime_, [this] { output_.write(writing_); });
}

void Session::wait_for_writer() {
  if (!writing_.empty()) writer_.get();
  writing_.clear();
}

void Session::finish() {
  if (stats_file_) stats_file_->write(stats_json(stats_) + "\n");
  if (trace_file_) {
    std::ostringstream json;
    trace_.write(json);
    trace_file_->write(json.view());
  }
  output_.commit();
  if (stats_file_) stats_file_->commit();
  if (trace_file_) trace_file_->commit();
  if (settings_.stats) std::fputs(stats_table(stats_).c_str(), stderr);
}

}  // namespace octad::apps
