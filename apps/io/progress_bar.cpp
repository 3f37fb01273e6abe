#include "io/progress_bar.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdio>

namespace octad::apps {
namespace {

// Only a regular file is sure not to reach the terminal: a pipe may, through a pager.
bool may_reach_terminal(int descriptor) {
  struct stat status {};
  return fstat(descriptor, &status) == 0 && !S_ISREG(status.st_mode);
}

}  // namespace

ProgressBar::ProgressBar(std::string label)
    : label_(std::move(label)),
      enabled_(isatty(STDERR_FILENO) != 0),
      shares_terminal_(enabled_ && may_reach_terminal(STDOUT_FILENO)) {}

void ProgressBar::show(double fraction, const char* activity) {
  constexpr int width = 30;
  const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
  const std::lock_guard lock(mutex_);
  if (!enabled_ || retired_ || elapsed.count() < 1) return;
  const std::string bar(static_cast<std::size_t>(fraction * width), '#');
  // A pipe has no length, so until it ends there is only the time to show.
  const std::string gauge = fraction > 0 ? fmt::format("[{:<{}}] {:3.0f}%", bar, width, 100 * fraction) : activity;
  std::fputs(fmt::format("\r{} {} {:.0f} s\x1b[K", label_, gauge, elapsed.count()).c_str(), stderr);
  visible_ = true;
}

void ProgressBar::make_way_for_output() {
  if (!shares_terminal_) return;
  {
    const std::lock_guard lock(mutex_);
    retired_ = true;
  }
  wipe();
}

void ProgressBar::wipe() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(visible_, false)) std::fputs("\r\x1b[K", stderr);
}

}  // namespace octad::apps
