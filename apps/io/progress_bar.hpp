#pragma once

#include <chrono>
#include <mutex>
#include <string>
#include <utility>

namespace octad::apps {

/// A line on standard error that appears after a second, on a terminal only, and is wiped at the end.
class ProgressBar {
 public:
  explicit ProgressBar(std::string label);
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { wipe(); }

  [[nodiscard]] bool enabled() const { return enabled_; }
  /// If `fraction` is 0, the bar names the `activity` in its place.
  void show(double fraction, const char* activity = "reading");
  void wipe();
  /// Wipes the bar for good, if the output may go to the same terminal.
  void make_way_for_output();

 private:
  std::string label_;
  bool enabled_;
  bool shares_terminal_;
  std::mutex mutex_;
  bool visible_ = false;
  bool retired_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace octad::apps
