#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <stdexcept>

namespace octad::test {

/// Lets threads through once it has been knocked on often enough. A test that would hang fails instead.
class Gate {
 public:
  explicit Gate(unsigned knocks = 1) : missing_(knocks) {}

  void knock() {
    const std::lock_guard lock(mutex_);
    if (missing_ == 0) return;
    if (--missing_ == 0) opened_.notify_all();
  }

  void wait() {
    std::unique_lock lock(mutex_);
    if (!opened_.wait_for(lock, std::chrono::seconds(60), [this] { return missing_ == 0; })) {
      throw std::runtime_error("a gate was never opened");
    }
  }

  void knock_and_wait() {
    knock();
    wait();
  }

 private:
  std::mutex mutex_;
  std::condition_variable opened_;
  unsigned missing_;
};

}  // namespace octad::test
