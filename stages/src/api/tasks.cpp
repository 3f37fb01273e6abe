#include <atomic>
#include <octad/detail/out_of_memory.hpp>
#include <octad/tasks.hpp>
#include <utility>

#include "api/submission.hpp"
#include "runtime/engine.hpp"

namespace octad::detail {
namespace {

/// A call of one unit.
class Task final : public Call {
 public:
  Task(std::shared_ptr<Scheduler> scheduler, std::unique_ptr<TaskBody> body, int priority)
      : Call(std::move(scheduler), priority, 0), body_(std::move(body)) {}

  bool run_unit(const Worker& /*worker*/) override {
    if (taken_.exchange(true)) return false;
    as_user([this] { std::exchange(body_, nullptr)->run(); });
    return false;
  }

  [[nodiscard]] std::size_t ready_units() const override { return taken_.load() ? 0 : 1; }

 private:
  std::unique_ptr<TaskBody> body_;
  std::atomic<bool> taken_ = false;
};

}  // namespace

std::shared_ptr<Submission> submit_task(Runtime& runtime, std::unique_ptr<TaskBody> body, const TaskOptions& options) {
  const Engine& engine = engine_of(runtime);
  std::vector<std::shared_ptr<Call>> after;
  for (const Event& event : options.after) {
    if (const Submission* const submission = submission_of(event)) after.push_back(submission->call);
  }
  const auto task = std::make_shared<Task>(engine.scheduler(), std::move(body), options.priority);
  auto submission = std::make_shared<Submission>(task, engine.control());
  engine.scheduler()->submit(task, after);
  return submission;
}

}  // namespace octad::detail
