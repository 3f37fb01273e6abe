#pragma once

#include <coroutine>
#include <exception>
#include <utility>

namespace octad::detail {

/// A coroutine that starts when it is awaited. It lets work that spans many units read from top to bottom.
class [[nodiscard]] Coroutine {
 public:
  struct promise_type {  // NOLINT(readability-identifier-naming)
    struct ToCaller : std::suspend_always {
      [[nodiscard]] std::coroutine_handle<> await_suspend(std::coroutine_handle<> /*self*/) const noexcept {
        return caller;
      }
      std::coroutine_handle<> caller;
    };

    Coroutine get_return_object() { return Coroutine(std::coroutine_handle<promise_type>::from_promise(*this)); }
    std::suspend_always initial_suspend() const { return {}; }  // NOLINT(*-nodiscard,*-to-static)
    [[nodiscard]] ToCaller final_suspend() const noexcept { return {{}, caller}; }
    void return_void() const {}
    void unhandled_exception() { error = std::current_exception(); }

    std::coroutine_handle<> caller = std::noop_coroutine();
    std::exception_ptr error;
  };

  /// Awaiting this suspends the whole chain of coroutines, and stores the handle that resumes it in `resume_point`.
  struct Pause : std::suspend_always {
    explicit Pause(std::coroutine_handle<>& resume_point) : point(&resume_point) {}
    void await_suspend(std::coroutine_handle<> innermost) const { *point = innermost; }
    std::coroutine_handle<>* point;
  };

  Coroutine(Coroutine&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  ~Coroutine() {
    if (handle_) handle_.destroy();
  }

  [[nodiscard]] std::coroutine_handle<> start_point() const { return handle_; }
  /// Rethrows the exception that ended the coroutine, if one did.
  [[nodiscard]] bool ended() const {
    await_resume();
    return handle_.done();
  }

  [[nodiscard]] bool await_ready() const { return handle_.done(); }
  [[nodiscard]] std::coroutine_handle<> await_suspend(std::coroutine_handle<> caller) const {
    handle_.promise().caller = caller;
    return handle_;
  }
  void await_resume() const {
    if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
  }

 private:
  explicit Coroutine(std::coroutine_handle<promise_type> handle) : handle_(handle) {}

  std::coroutine_handle<promise_type> handle_;
};

}  // namespace octad::detail
