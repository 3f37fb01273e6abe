#pragma once

#include <functional>
#include <memory>

#include "support/clock.hpp"

namespace octad::detail {

/// Runs users' completion handlers and progress reports, one at a time, on a thread that starts on first use. A handler
/// that waits long for the library gives up its turn meanwhile, and another thread goes on with the queue. Handlers
/// must not throw.
class HandlerQueue {
  class State;

 public:
  using Handler = std::function<void()>;

  /// If this thread is running a handler, others may run for as long as the pause lasts.
  class Pause {
   public:
    Pause() {
      if (paused_ != nullptr) begin();
    }
    Pause(const Pause&) = delete;
    Pause& operator=(const Pause&) = delete;
    ~Pause() {
      if (paused_ != nullptr) end();
    }

   private:
    void begin() noexcept;
    void end() noexcept;

    State* paused_ = running;
  };

  HandlerQueue();
  HandlerQueue(const HandlerQueue&) = delete;
  HandlerQueue& operator=(const HandlerQueue&) = delete;
  ~HandlerQueue() { stop(); }

  /// Takes now the memory and the thread that `handler` needs. The function returned posts it, and cannot fail.
  Handler prepare(Handler handler);
  void after(Duration delay, Handler handler);
  /// Runs the handlers that are due, drops the others, and ends the threads. A handler may call this.
  void stop();

 private:
  static inline constinit thread_local State* running = nullptr;

  std::shared_ptr<State> state_;  // A handler that destroys the runtime returns to it.
};

}  // namespace octad::detail
