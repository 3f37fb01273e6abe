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

class Call;

/// The part of a `Handle` that does not depend on its type.
class HandleBase {
 public:
  HandleBase() = default;
  explicit HandleBase(std::shared_ptr<Call> call) : call_(std::move(call)) {}
  HandleBase(HandleBase&&) noexcept = default;
  HandleBase& operator=(HandleBase&& other) noexcept;
  ~HandleBase();

  /// Whether `get` would return, or throw, at once.
  [[nodiscard]] bool done() const;
  /// The share of the work that is done, from 0.0 to 1.0.
  [[nodiscard]] double progress() const;
  /// Returns at once. The units in flight end first; then `get` throws `Cancelled`.
  void cancel();
  /// Calls `report(progress())` as a handler every `interval`, until the work is done. It must not throw.
  void on_progress(std::chrono::milliseconds interval, std::function<void(double)> report);

  operator Event() const&;  // NOLINT(google-explicit-constructor)
  [[deprecated("octad: dropping a Handle cancels its work, so keep it in a variable and make the Event from that")]]
  operator Event() const&&;  // NOLINT(google-explicit-constructor)

 protected:
  /// Rethrows the work's error, or throws if its value has been taken.
  void wait_for_value(bool has_value);
  /// Throws unless a continuation can take the value.
  void require_value(bool has_value) const;
  /// Lets go of the work without cancelling it.
  void disown() { call_ = nullptr; }

 private:
  /// Calls `handler` as a handler once the work is done.
  friend void when_done(HandleBase& handle, std::function<void()> handler);

  std::shared_ptr<Call> call_;
};

/// Where a job or task leaves its value.
template <class T>
using Outcome = std::optional<T>;

/// Stands for the outcome of a task that returns nothing, and needs no memory.
class NoOutcome {
 public:
  NoOutcome() = default;
  explicit NoOutcome(bool expected) : expected_(expected) {}

  explicit operator bool() const { return expected_; }

 private:
  bool expected_ = false;
};

template <class T>
struct SharedOutcomeOf {
  using Type = std::shared_ptr<Outcome<T>>;
  static Type make() { return std::make_shared<Outcome<T>>(); }
};

template <>
struct SharedOutcomeOf<void> {
  using Type = NoOutcome;
  static Type make() { return NoOutcome(true); }
};

/// What a task and its handle share of its value.
template <class T>
using SharedOutcome = typename SharedOutcomeOf<T>::Type;

struct Continuation;

}  // namespace detail

/// The end of a job or task, for another task to come after. A default one has already happened.
class Event {
 public:
  Event() = default;

 private:
  friend class detail::HandleBase;
  friend detail::Call* call_of(const Event& event) { return event.call_.get(); }

  std::shared_ptr<detail::Call> call_;
};

/// A job or task that has been started. Dropping it cancels the work, and waits for the units in flight.
template <class T>
class [[nodiscard]] Handle : public detail::HandleBase {
 public:
  Handle() = default;
  Handle(std::shared_ptr<detail::Call> call, detail::SharedOutcome<T> outcome)
      : HandleBase(std::move(call)), outcome_(std::move(outcome)) {}

  /// Waits, and gives up the value or rethrows the first exception.
  T get() {
    wait_for_value(static_cast<bool>(outcome_));
    // NOLINTNEXTLINE(bugprone-unchecked-optional-access): work that did not throw has filled it.
    if constexpr (!std::is_void_v<T>) return *std::move(*std::exchange(outcome_, nullptr));
  }

 private:
  friend struct detail::Continuation;

  detail::SharedOutcome<T> outcome_;
};

}  // namespace octad
