// Tasks, with priorities and dependencies.
//
//     auto load = octad::spawn(runtime, [&] { table = read_table(); });
//     auto size = octad::spawn(runtime, [&] { return table.size(); }, {.after = {load}});
//     use(size.get());
#pragma once

#include <memory>
#include <octad/detail/out_of_memory.hpp>
#include <octad/handle.hpp>
#include <octad/runtime.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace octad {

struct TaskOptions {
  int priority = 0;
  std::vector<Event> after{};  ///< If one of these fails or is cancelled, the task is cancelled.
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
  TypedTask(Function function, std::shared_ptr<Outcome<T>> outcome)
      : function_(std::move(function)), outcome_(std::move(outcome)) {}

  void run() override {
    if constexpr (std::is_void_v<T>) {
      function_();
    } else {
      outcome_->emplace(function_());
    }
  }

 private:
  Function function_;
  std::shared_ptr<Outcome<T>> outcome_;
};

std::shared_ptr<Submission> submit_task(Runtime& runtime, std::unique_ptr<TaskBody> body, const TaskOptions& options);

}  // namespace detail

/// Runs `function()` as one unit, and returns a `Handle` to its value at once.
template <class Function>
[[nodiscard]] auto spawn(Runtime& runtime, Function function, const TaskOptions& options = {}) {
  using T = std::remove_cvref_t<std::invoke_result_t<Function&>>;
  return detail::as_library([&] {
    auto outcome = std::make_shared<detail::Outcome<T>>();
    auto body = std::make_unique<detail::TypedTask<Function, T>>(std::move(function), outcome);
    return Handle<T>(detail::submit_task(runtime, std::move(body), options), std::move(outcome));
  });
}

}  // namespace octad
