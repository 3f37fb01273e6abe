#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <thread>

#include "support/clock.hpp"

namespace octad::detail {

/// The one event-driven thread of a runtime, for reads and timers. It starts on first use. Only this thread reads
/// pipes, and a block of a file that it is reading holds up the later ones, so a handler must not wait. Nor may it
/// throw.
class ControlThread {
 public:
  using Handler = std::function<void()>;

  /// Waits on the control thread for descriptors to become readable, one at a time.
  class Watch {
   public:
    virtual ~Watch() = default;
    /// May be called only on the control thread. `handler` runs exactly once, and early if the watch is abandoned.
    virtual void when_readable(int descriptor, Handler handler) = 0;
    /// Ends the wait, and all later ones. One thread at a time may call it.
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
