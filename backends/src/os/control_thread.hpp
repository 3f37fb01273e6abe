#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "support/clock.hpp"

namespace octad::detail {

/// The one event-driven thread of a runtime: reads, timers, progress and completion handlers. No CPU unit waits for
/// it. It starts on first use. Handlers must not throw.
class ControlThread {
 public:
  using Handler = std::function<void()>;

  /// Waits on the control thread for descriptors to become readable, one at a time.
  class Watch {
   public:
    virtual ~Watch() = default;
    /// On the control thread only. `handler` runs exactly once, early if the watch is abandoned.
    virtual void when_readable(int descriptor, Handler handler) = 0;
    /// From one thread at a time: ends the wait, and all later ones.
    virtual void abandon() noexcept = 0;
  };

  ControlThread() = default;
  ControlThread(const ControlThread&) = delete;
  ControlThread& operator=(const ControlThread&) = delete;
  ~ControlThread() { stop(); }

  /// Runs what was posted, drops the timers, and ends the thread. Later handlers are dropped.
  void stop();

  void post(Handler handler);
  /// Takes now the memory that `post` would. The function returned posts `handler`, once, and cannot fail.
  Handler prepare(Handler handler);
  void after(Duration delay, Handler handler);
  std::shared_ptr<Watch> make_watch();

 private:
  struct Loop;
  class EpollWatch;

  std::shared_ptr<Loop> loop();

  std::mutex mutex_;
  std::shared_ptr<Loop> loop_;
  std::thread thread_;
  bool stopped_ = false;
};

}  // namespace octad::detail
