#pragma once

#include <atomic>
#include <mutex>
#include <octad/detail/function_ref.hpp>
#include <vector>

#include "scheduler/call.hpp"

namespace octad::detail::graph {

/// A call that takes every pass through the same stages. An odd stage (a stateful filter) takes the passes one at a
/// time and in order, while an even stage (a segment) may run many at once. A pass that reaches an odd stage early
/// waits in its staging area, and its worker goes on with another pass.
class PipelineCall final : public Call {
 public:
  using RunStage = FunctionRef<void(std::size_t area, std::size_t pass, std::size_t stage, const Worker& worker)>;

  struct Counts {
    std::size_t passes;
    std::size_t stages;
    std::size_t areas;
  };

  PipelineCall(Scheduler& scheduler, int priority, const Counts& counts, RunStage run_stage);

  bool run_unit(const Worker& worker) override;
  [[nodiscard]] std::size_t ready_units() const override { return ready_; }

 private:
  /// The pass that occupies one staging area, and its next stage.
  struct Slot {
    enum class State { free, running, waiting };

    State state = State::free;
    std::size_t pass = 0;
    std::size_t stage = 0;
  };

  [[nodiscard]] bool has_turn(const Slot& slot) const { return slot.stage % 2 == 0 || turns_[slot.stage] == slot.pass; }
  Slot* claim(const Worker& worker);
  bool finish_stage(Slot& slot);
  void count_ready();

  Counts counts_;
  RunStage run_stage_;
  std::mutex mutex_;
  std::vector<Slot> slots_;
  std::vector<std::size_t> turns_;  // The number of passes that have finished each stage.
  std::size_t started_ = 0;
  std::atomic<std::size_t> ready_ = 0;
};

}  // namespace octad::detail::graph
