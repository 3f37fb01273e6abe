#include "cli/progress_bar.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>

namespace octad::apps {

ProgressBar::ProgressBar(std::string label) : label_(std::move(label)), enabled_(isatty(STDERR_FILENO) != 0) {}

void ProgressBar::show(double fraction, const char* activity) {
  constexpr int width = 30;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  if (!enabled_ || elapsed.count() < 1) return;
  const std::string bar(static_cast<std::size_t>(fraction * width), '#');
  // A pipe has no length, so until it ends there is only the time to show.
  const std::string gauge = fraction > 0 ? fmt::format("[{:<{}}] {:3.0f}%", bar, width, 100 * fraction) : activity;
  std::fputs(fmt::format("\r{} {} {:.0f} s\x1b[K", label_, gauge, elapsed.count()).c_str(), stderr);
  visible_ = true;
}

void ProgressBar::wipe() {
  if (std::exchange(visible_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace octad::apps
