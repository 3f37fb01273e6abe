// Work that has been started, and that can be watched, cancelled and waited for.
//
//     auto handle = octad::submit(runtime, job, input);
//     if (no_longer_wanted) handle.cancel();
//     auto result = handle.get();  // Throws octad::Cancelled if it was.
#pragma once

#include <chrono>
#include <functional>
#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

namespace octad {

class Event;

namespace detail {

class Submission;

/// The part of a `Handle` that does not depend on its type.
class HandleBase {
 public:
  HandleBase() = default;
  explicit HandleBase(std::shared_ptr<Submission> submission) : submission_(std::move(submission)) {}
  HandleBase(HandleBase&&) noexcept = default;
  HandleBase& operator=(HandleBase&& other) noexcept;
  ~HandleBase();

  /// Whether `get` would return, or throw, at once.
  [[nodiscard]] bool done() const;
  /// The share of the work that is done, from 0.0 to 1.0.
  [[nodiscard]] double progress() const;
  /// Returns at once. The units in flight end first; then `get` throws `Cancelled`.
  void cancel();
  /// Has the control thread call `report(progress())` every `interval`, until the work is done. It must not throw.
  void on_progress(std::chrono::milliseconds interval, std::function<void(double)> report);

  operator Event() const;  // NOLINT(google-explicit-constructor)

 protected:
  /// Rethrows the work's error, or throws if its value has been taken.
  void wait_for_value(bool has_value);

 private:
  /// Has the control thread call `handler` once the work is done.
  friend void when_done(HandleBase& handle, std::function<void()> handler);

  std::shared_ptr<Submission> submission_;
};

struct Nothing {};

/// Where a job or task leaves its value.
template <class T>
using Outcome = std::optional<std::conditional_t<std::is_void_v<T>, Nothing, T>>;

}  // namespace detail

/// The end of a job or task, for another task to come after. A default one has already happened.
class Event {
 public:
  Event() = default;

 private:
  friend class detail::HandleBase;
  friend detail::Submission* submission_of(const Event& event) { return event.submission_.get(); }

  std::shared_ptr<detail::Submission> submission_;
};

/// A job or task that has been started. Dropping it cancels the work, and waits for the units in flight.
template <class T>
class [[nodiscard]] Handle : public detail::HandleBase {
 public:
  Handle() = default;
  Handle(std::shared_ptr<detail::Submission> submission, std::shared_ptr<detail::Outcome<T>> outcome)
      : HandleBase(std::move(submission)), outcome_(std::move(outcome)) {}

  /// Waits, and gives up the value or rethrows the first exception.
  T get() {
    wait_for_value(outcome_ != nullptr);
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): work that did not throw has filled it.
    if constexpr (!std::is_void_v<T>) return *std::move(*std::exchange(outcome_, nullptr));
  }

 private:
  std::shared_ptr<detail::Outcome<T>> outcome_;
};

}  // namespace octad
