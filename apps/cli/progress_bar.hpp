#pragma once

#include <chrono>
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
  /// With no fraction to show, it names the `activity`.
  void show(double fraction, const char* activity = "reading");
  void wipe();

 private:
  std::string label_;
  bool enabled_;
  bool visible_ = false;
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace octad::apps
