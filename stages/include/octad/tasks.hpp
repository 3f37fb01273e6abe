// Tasks: with priorities and dependencies, passing values on, or in groups.
//
//     auto load = octad::spawn(runtime, [&] { table = read_table(); });
//     auto size = octad::spawn(runtime, [&] { return table.size(); }, {.after = {load}});
//     auto twice = octad::then(runtime, [](std::size_t rows) { return 2 * rows; }, std::move(size));
//
//     octad::TaskGroup group(runtime);
//     for (Node& child : children) group.run([&child] { visit(child); });
//     group.wait();
#pragma once

#include <array>
#include <limits>
#include <memory>
#include <new>
#include <octad/detail/function_ref.hpp>
#include <octad/detail/group_task.hpp>
#include <octad/detail/out_of_memory.hpp>
#include <octad/handle.hpp>
#include <octad/runtime.hpp>
#include <span>
#include <tuple>
#include <type_traits>
#include <utility>
#include <vector>

namespace octad {

struct TaskOptions {
  int priority = 0;
  std::vector<Event> after{};  ///< If one of these fails or is cancelled, the task is cancelled.
};

struct TaskGroupOptions {
  int priority = 0;
};

namespace detail {

class TaskBody {
 public:
  virtual ~TaskBody() = default;
  virtual void run() = 0;
};

template <class Function, class T>
class TypedTask final : public TaskBody {
 public:
  TypedTask(Function&& function, SharedOutcome<T> outcome)
      : function_(std::move(function)), outcome_(std::move(outcome)) {}

  void run() override { outcome_->emplace(function_()); }

 private:
  Function function_;
  SharedOutcome<T> outcome_;
};

template <class Function>
class TypedTask<Function, void> final : public TaskBody {
 public:
  TypedTask(Function&& function, NoOutcome /*none*/) : function_(std::move(function)) {}

  void run() override { static_cast<void>(function_()); }

 private:
  Function function_;
};

struct TaskRecipe {
  std::size_t body_size;
  std::size_t body_alignment;
  FunctionRef<TaskBody*(void* memory)> make_body;
  int priority;
  std::span<const Event> after;
  bool continues;  ///< Whether the task owns those that it comes after, and is as urgent as any of them.
};

std::shared_ptr<Call> submit_task(Runtime& runtime, const TaskRecipe& recipe);

template <class Function>
auto start_task(Runtime& runtime, Function& function, int priority, std::span<const Event> after, bool continues) {
  using T = std::remove_cvref_t<std::invoke_result_t<Function&>>;
  using Body = TypedTask<Function, T>;
  return as_library([&] {
    SharedOutcome<T> outcome = SharedOutcomeOf<T>::make();
    const auto make_body = [&](void* memory) -> TaskBody* { return ::new (memory) Body(std::move(function), outcome); };
    auto call = submit_task(runtime, {sizeof(Body), alignof(Body), make_body, priority, after, continues});
    return Handle<T>(std::move(call), std::move(outcome));
  });
}

struct Continuation {
  template <class Function, class... T>
  static auto start(Runtime& runtime, Function function, Handle<T>&... sources) {
    (sources.require_value(static_cast<bool>(sources.outcome_)), ...);
    const std::array<Event, sizeof...(T)> after{Event(sources)...};
    auto body = [function = std::move(function), outcomes = std::tuple_cat(outcome_of(sources)...)]() mutable {
      // NOLINTNEXTLINE(bugprone-unchecked-optional-access): work that did not throw has filled it.
      return std::apply([&](auto&... outcome) { return function(*std::move(*outcome)...); }, outcomes);
    };
    auto handle = start_task(runtime, body, sizeof...(T) != 0 ? std::numeric_limits<int>::min() : 0, after, true);
    (sources.disown(), ...);
    return handle;
  }

  template <class T>
  static auto outcome_of(const Handle<T>& source) {
    if constexpr (std::is_void_v<T>) {
      return std::tuple();
    } else {
      return std::tuple(source.outcome_);
    }
  }
};

}  // namespace detail

/// Runs `function()` as one unit, and returns a `Handle` to its value at once.
template <class Function>
[[nodiscard]] auto spawn(Runtime& runtime, Function function, const TaskOptions& options = {}) {
  return detail::start_task(runtime, function, options.priority, options.after, false);
}

/// Calls `function` with the values of `sources` once all are done; a `Handle<void>` gives no argument. If one fails,
/// the others are cancelled, and the new handle has its error. Cancelling or dropping the new handle cancels them all.
template <class Function, class... T>
[[nodiscard]] auto then(Runtime& runtime, Function function, Handle<T>... sources) {
  return detail::Continuation::start(runtime, std::move(function), sources...);
}

/// Functions that run side by side, and are waited for together.
class TaskGroup {
 public:
  explicit TaskGroup(Runtime& runtime, const TaskGroupOptions& options = {});
  TaskGroup(const TaskGroup&) = delete;
  TaskGroup& operator=(const TaskGroup&) = delete;
  /// Cancels the functions that have not started, and waits for the others.
  ~TaskGroup();

  /// Has a worker call `function()`. Any thread may do this, also from inside the group's own functions.
  template <class Function>
  void run(Function function) {
    detail::as_library([&] { add({std::in_place, std::move(function)}); });
  }
  /// Waits for all the functions, and rethrows the first exception, which has cancelled those that had not started.
  /// The group can then be used again.
  void wait();
  /// Returns at once. The functions in flight end first; then `wait` throws `Cancelled`.
  void cancel();

 private:
  void add(detail::GroupTask&& task);

  detail::GroupStorage state_;
};

}  // namespace octad
